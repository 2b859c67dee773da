package wordnet

import "strings"

// WordNet's exception lists do not say which form is which, and hold forms such as "brethren" and
// "workt" that few would write. So the irregular forms that are written out are listed here.

// rows reads a list of entries between commas, each a base and its forms.
func rows(list string) map[string][]string {
	forms := map[string][]string{}
	for row := range strings.SplitSeq(list, ",") {
		words := strings.Fields(row)
		forms[words[0]] = words[1:]
	}
	return forms
}

// irregularVerbs gives the past tense, and then the past participle where it differs.
var irregularVerbs = rows(`arise arose arisen, awake awoke awoken, be was been, bear bore borne, beat beat beaten,
	beget begot begotten, begin began begun, bend bent, beseech besought, bet bet, bid bid, bind bound,
	bite bit bitten, bleed bled, blow blew blown, break broke broken, breed bred, bring brought, build built,
	burst burst, buy bought, cast cast, catch caught, choose chose chosen, cling clung, come came come, cost cost,
	creep crept, cut cut, deal dealt, dig dug, do did done, draw drew drawn, drink drank drunk, drive drove driven,
	dwell dwelt, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled,
	fling flung, fly flew flown, forbid forbade forbidden, forget forgot forgotten, forsake forsook forsaken,
	freeze froze frozen, get got gotten, give gave given, go went gone, grind ground, grow grew grown, hang hung,
	have had, hear heard, hew hewed hewn, hide hid hidden, hit hit, hold held, hurt hurt, keep kept, kneel knelt,
	know knew known, lay laid, lead led, leave left, lend lent, let let, lie lay lain, light lit, lose lost,
	make made, mean meant, meet met, mow mowed mown, pay paid, prove proved proven, put put, quit quit, read read,
	rend rent, rid rid, ride rode ridden, ring rang rung, rise rose risen, run ran run, say said, see saw seen,
	seek sought, sell sold, send sent, set set, sew sewed sewn, shake shook shaken, shed shed, shine shone,
	shoe shod, shoot shot, show showed shown, shrink shrank shrunk, shut shut, sing sang sung, sink sank sunk,
	sit sat, slay slew slain, sleep slept, slide slid, sling slung, slink slunk, slit slit, smite smote smitten,
	sow sowed sown, speak spoke spoken, speed sped, spend spent, spin spun, spit spat, split split, spread spread,
	spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung, stink stank stunk,
	strew strewed strewn, stride strode stridden, strike struck, string strung, strive strove striven,
	swear swore sworn, sweep swept, swell swelled swollen, swim swam swum, swing swung, take took taken,
	teach taught, tear tore torn, tell told, think thought, throw threw thrown, thrust thrust, tread trod trodden,
	wake woke woken, wear wore worn, weave wove woven, weep wept, win won, wind wound, wring wrung,
	write wrote written`)

var (
	// A verb made of one of these and an irregular verb is irregular too, as "undertake" is.
	verbPrefixes = strings.Fields(`be broad brow by counter cross for fore gain in inter mis off out over par pre
		proof re side sub tele type un under up way with`)

	// falseCompounds only look so.
	falseCompounds = rows(`behave, belay, belie, relay, reprove`)

	// stressedL are the endings of longer verbs that double a last l in American spelling too.
	stressedL = strings.Fields(`pel trol tol excel rebel nul`)
)

var irregularPlurals = rows(`child children, foot feet, goose geese, louse lice, mouse mice, ox oxen, tooth teeth,
	criterion criteria, phenomenon phenomena, bacterium bacteria, curriculum curricula, datum data, medium media,
	spectrum spectra, stratum strata, alumnus alumni, fungus fungi, nucleus nuclei, radius radii, stimulus stimuli,
	locus loci, genus genera, corpus corpora, alga algae, larva larvae, vertebra vertebrae, appendix appendices,
	matrix matrices, vertex vertices, axis axes, quiz quizzes, epoch epochs, monarch monarchs, stomach stomachs,
	tech techs, human humans, shaman shamans, talisman talismans`)

// unchangedPlurals have one form for both numbers, or are not counted.
var unchangedPlurals = rows(`advice, aircraft, baggage, cattle, clothing, deer, equipment, evidence, feedback, fish,
	furniture, garbage, homework, information, knowledge, luggage, machinery, means, money, music, news, offspring,
	people, personnel, police, research, series, sheep, software, spacecraft, species, stuff, vesture`)

// irregularGrades gives the comparative and the superlative.
var irregularGrades = rows(`good better best, well better best, bad worse worst, badly worse worst, ill worse worst,
	far farther farthest, little smaller smallest, early earlier earliest`)

// ungraded are short adjectives that take "more" and "most" all the same.
var ungraded = rows(`real, right, wrong, like, just, main, chief, prime, whole, due, prone, worth, fun, key, top`)

import edu.stanford.nlp.ling.HasWord;
import edu.stanford.nlp.ling.SentenceUtils;
import edu.stanford.nlp.parser.common.ParserGrammar;
import edu.stanford.nlp.tagger.maxent.MaxentTagger;
import edu.stanford.nlp.trees.Tree;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Tags and parses tokenised lines with one of CoreNLP's English models, as its pipeline does but
 * without the pipeline's other work.
 *
 * <p>Usage: java -cp CORENLP Parsers.java pcfg|caseless|sr trees|time
 *
 * <p>"trees" prints a tree for each line, on all cores. "time" warms the JVM up on the first half
 * of the lines, and prints the seconds that one thread takes for the second half.
 */
public final class Parsers {
  private static final String MODELS = "edu/stanford/nlp/models/";

  private final MaxentTagger tagger;
  private final ParserGrammar parser;

  private Parsers(String name) {
    String tags = name.equals("caseless") ? "english-caseless-left3words" : "english-left3words";
    tagger = new MaxentTagger(MODELS + "pos-tagger/" + tags + "-distsim.tagger");
    parser =
        ParserGrammar.loadModel(
            MODELS
                + switch (name) {
                  case "pcfg" -> "lexparser/englishPCFG.ser.gz";
                  case "caseless" -> "lexparser/englishPCFG.caseless.ser.gz";
                  case "sr" -> "srparser/englishSR.ser.gz";
                  default -> throw new IllegalArgumentException("no model " + name);
                });
  }

  private String parse(String line) {
    List<HasWord> words = SentenceUtils.toWordList(line.split(" "));
    Tree tree = parser.parse(tagger.tagSentence(words));
    // The older scheme tags a lone hyphen as a dash. HYPH would join it with its neighbours.
    return tree.toString().replace("(HYPH ", "(: ");
  }

  public static void main(String[] args) {
    Parsers models = new Parsers(args[0]);
    List<String> lines =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().toList();
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    if (args[1].equals("trees")) {
      lines.parallelStream().map(models::parse).toList().forEach(out::println);
      return;
    }
    lines.subList(0, lines.size() / 2).forEach(models::parse);
    long start = System.nanoTime();
    lines.subList(lines.size() / 2, lines.size()).forEach(models::parse);
    out.println((System.nanoTime() - start) / 1e9);
  }
}

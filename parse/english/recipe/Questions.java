import edu.stanford.nlp.ling.CoreLabel;
import edu.stanford.nlp.ling.HasWord;
import edu.stanford.nlp.ling.Word;
import edu.stanford.nlp.parser.common.ParserGrammar;
import edu.stanford.nlp.process.CoreLabelTokenFactory;
import edu.stanford.nlp.process.PTBTokenizer;
import edu.stanford.nlp.tagger.maxent.MaxentTagger;
import edu.stanford.nlp.trees.Tree;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Reads one cased question a line, and prints the trees on whose phrases CoreNLP's shift-reduce
 * beam parser and its PCFG agree. The gold treebanks hold few questions, so the teacher learns
 * them from these.
 *
 * <p>Usage: java -cp CORENLP Questions.java
 */
public final class Questions {
  private static final String MODELS = "edu/stanford/nlp/models/";
  // The older Penn tokens: a hyphenated word, or one with a slash, stays whole.
  private static final String TOKENS =
      "ptb3Escaping=false,splitHyphenated=false,splitForwardSlash=false,"
          + "quotes=ascii,ellipses=ascii,dashes=ascii,untokenizable=allKeep";

  private Questions() {}

  public static void main(String[] args) {
    ParserGrammar beam = ParserGrammar.loadModel(MODELS + "srparser/englishSR.beam.ser.gz");
    ParserGrammar pcfg = ParserGrammar.loadModel(MODELS + "lexparser/englishPCFG.ser.gz");
    MaxentTagger tagger = new MaxentTagger(MODELS + "pos-tagger/english-left3words-distsim.tagger");

    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
        .lines().toList().parallelStream()
        .map(Questions::tokenize)
        .map(
            words -> {
              Tree tree = beam.parse(tagger.tagSentence(words));
              return phrases(tree).equals(phrases(pcfg.parse(words))) ? tree : null;
            })
        .filter(Objects::nonNull)
        .toList()
        .forEach(out::println);
  }

  /** Returns the brackets without tags, words and NML. */
  private static String phrases(Tree tree) {
    if (tree.isLeaf() || tree.isPreTerminal()) {
      return "*";
    }
    StringBuilder inside = new StringBuilder();
    for (Tree child : tree.children()) {
      inside.append(phrases(child));
    }
    return tree.value().equals("NML") ? inside.toString() : "(" + tree.value() + inside + ")";
  }

  private static List<HasWord> tokenize(String line) {
    List<HasWord> words = new ArrayList<>();
    for (CoreLabel token :
        new PTBTokenizer<>(new StringReader(line), new CoreLabelTokenFactory(), TOKENS).tokenize()) {
      words.add(new Word(token.word().replace("(", "-LRB-").replace(")", "-RRB-").replace('\u00a0', '_')));
    }
    return words;
  }
}

import java.io.FileReader;
import java.util.Arrays;
import weka.attributeSelection.ASEvaluation;
import weka.attributeSelection.ASSearch;
import weka.attributeSelection.AttributeSelection;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Times one Weka job, without reading the file, and prints its best time and its answer as JSON.
 *
 * <p>Arguments: an ARFF file, then a classifier, or else an evaluator and a search. Each is a class
 * name with its options. A classifier answers with its predictions for the training rows.
 */
public class WekaJob {
  private static final int MAX_RUNS = 20;
  private static final double MAX_SECONDS = 4;

  public static void main(String[] args) throws Exception {
    Instances table = new Instances(new FileReader(args[0]));
    table.setClassIndex(table.numAttributes() - 1);
    double fastest = Double.POSITIVE_INFINITY;
    double total = 0;
    Object fitted = null;
    for (int runs = 0; runs < MAX_RUNS && total < MAX_SECONDS; runs++) {
      long before = System.nanoTime();
      fitted = args.length == 2 ? train(table, args[1]) : select(table, args[1], args[2]);
      double taken = (System.nanoTime() - before) * 1e-9;
      fastest = Math.min(fastest, taken);
      total += taken;
    }
    System.out.println("[" + fastest + "," + Arrays.toString(answer(table, fitted)) + "]");
    System.exit(0);
  }

  private static <T> T create(Class<T> kind, String description) throws Exception {
    String[] words = Utils.splitOptions(description);
    return kind.cast(Utils.forName(kind, words[0], Arrays.copyOfRange(words, 1, words.length)));
  }

  private static Object train(Instances table, String description) throws Exception {
    Classifier classifier = create(Classifier.class, description);
    classifier.buildClassifier(table);
    return classifier;
  }

  private static Object select(Instances table, String evaluator, String search) throws Exception {
    AttributeSelection selection = new AttributeSelection();
    selection.setEvaluator(create(ASEvaluation.class, evaluator));
    selection.setSearch(create(ASSearch.class, search));
    selection.SelectAttributes(table);
    return selection;
  }

  private static int[] answer(Instances table, Object fitted) throws Exception {
    if (fitted instanceof AttributeSelection) {
      int[] withClass = ((AttributeSelection) fitted).selectedAttributes();
      return Arrays.copyOf(withClass, withClass.length - 1);
    }
    int[] labels = new int[table.numInstances()];
    for (int i = 0; i < labels.length; i++) {
      labels[i] = (int) ((Classifier) fitted).classifyInstance(table.instance(i));
    }
    return labels;
  }
}

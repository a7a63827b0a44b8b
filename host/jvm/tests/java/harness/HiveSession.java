package harness;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessor;
import org.apache.hadoop.hive.ql.processors.CommandProcessorFactory;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Runs Hive's own SQL engine, with the settings given as KEY=VALUE arguments. It reads a statement
 * from each line, and answers with a line for each row, then OK or ERROR and the message.
 */
public final class HiveSession {
  private HiveSession() {}

  public static void main(String[] settings) throws Exception {
    PrintStream answers = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    HiveConf conf = new HiveConf();
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      conf.set(pair[0], pair[1]);
    }
    SessionState session = new SessionState(conf);
    session.out = session.err = System.err;
    SessionState.start(session);
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String statement; (statement = in.readLine()) != null; ) {
      try {
        run(statement, conf).forEach(row -> answers.println("ROW " + row));
        answers.println("OK");
      } catch (Exception | LinkageError e) {
        e.printStackTrace();
        answers.println("ERROR " + e.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }

  private static List<String> run(String statement, HiveConf conf) throws Exception {
    String[] words = statement.split("\\s+");
    CommandProcessor processor = CommandProcessorFactory.get(words, conf);
    boolean isQuery = processor instanceof Driver;
    try {
      // As in Hive's command line, ADD and SET get only what follows their first word.
      CommandProcessorResponse response =
          processor.run(isQuery ? statement : statement.substring(words[0].length()).trim());
      if (response.getResponseCode() != 0) {
        throw new IllegalStateException(response.getErrorMessage());
      }
      List<String> rows = new ArrayList<>();
      List<String> more = new ArrayList<>();
      while (isQuery && ((Driver) processor).getResults(more)) {
        rows.addAll(more);
        more.clear();
      }
      return rows;
    } finally {
      if (isQuery) {
        ((Driver) processor).close();
      }
    }
  }
}

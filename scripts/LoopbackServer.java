import com.sun.net.httpserver.HttpServer;
import edu.stanford.nlp.pipeline.StanfordCoreNLPServer;
import edu.stanford.nlp.util.ArgumentParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Properties;
import java.util.concurrent.Executors;

/**
 * Serves CoreNLP's own request handler on 127.0.0.1, and prints its URL. CoreNLP's launcher listens
 * on every interface and has no option against that.
 *
 * <p>Usage: java -cp CORENLP LoopbackServer.java PORT THREADS, where port 0 is any free one.
 */
public final class LoopbackServer extends StanfordCoreNLPServer {
  private LoopbackServer() throws IOException {
    super(new Properties());
    quiet = true;
  }

  private void listen(int port, int threads) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), port), 0);
    FileHandler home = new FileHandler("edu/stanford/nlp/pipeline/demo/corenlp-brat.html");
    server.createContext("/", new CoreNLPHandler(new Properties(), any -> true, done -> {}, home, "/"));
    server.setExecutor(Executors.newFixedThreadPool(threads));
    server.start();
    System.out.println("http://127.0.0.1:" + server.getAddress().getPort());
  }

  public static void main(String[] args) throws IOException {
    ArgumentParser.threads = Integer.parseInt(args[1]);
    new LoopbackServer().listen(Integer.parseInt(args[0]), ArgumentParser.threads);
  }
}

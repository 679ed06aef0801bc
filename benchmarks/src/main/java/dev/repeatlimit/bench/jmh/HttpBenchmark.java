package dev.repeatlimit.bench.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Orders through the sample shop's HTTP interface. */
@State(Scope.Benchmark)
public class HttpBenchmark {
  /** The shop answers 201 only when the method has run. */
  @Benchmark
  public void postOrder(ServerState shop) throws IOException {
    // HttpClient would use CPU time that the shop's JVM needs.
    HttpURLConnection request =
        (HttpURLConnection) URI.create(shop.url + "/orders").toURL().openConnection();
    request.setDoOutput(true);
    request.setRequestProperty("Content-Type", "application/json");
    request
        .getOutputStream()
        .write(("{\"token\":\"" + UUID.randomUUID() + "\",\"seats\":2}").getBytes(UTF_8));
    try (InputStream response = request.getInputStream()) {
      response.readAllBytes();
    }
    if (request.getResponseCode() != HttpURLConnection.HTTP_CREATED) {
      throw new AssertionError("expected status 201, but got " + request.getResponseCode());
    }
  }
}

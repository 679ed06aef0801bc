package dev.repeatlimit.sample;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.springframework.context.ApplicationContext;

/** A client of one running shop. */
record ShopClient(String baseUrl) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static ShopClient of(ApplicationContext shop) {
    return new ShopClient(
        "http://127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port"));
  }

  HttpResponse<String> post(String path, String key, String json) {
    return send(
        HttpRequest.newBuilder(URI.create(baseUrl + path))
            .header("Content-Type", "application/json")
            .header("Idempotency-Key", key)
            .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  String get(String path) {
    return send(HttpRequest.newBuilder(URI.create(baseUrl + path))).body();
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }
}

package dev.repeatlimit.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.repeatlimit.runtime.ResultCodec;
import dev.repeatlimit.spring.support.HttpHeaderNames;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Type;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.http.ResponseEntity;

/**
 * Stores a {@code ResponseEntity} as a status line, header lines, an empty line and its body. Any
 * other result is the inner codec's.
 */
public record ResponseCodec(Supplier<ResultCodec> inner) implements ResultCodec {
  @Override
  public Converter converterFor(Type type) {
    ResolvableType resolved = ResolvableType.forType(type);
    return resolved.toClass() == ResponseEntity.class
        ? new ResponseConverter(inner.get().converterFor(resolved.getGeneric().getType()))
        : inner.get().converterFor(type);
  }

  private record ResponseConverter(Converter bodies) implements Converter {
    @Override
    public byte[] encode(Object result) throws Exception {
      return requireNonNull(encode(result, Integer.MAX_VALUE));
    }

    @Override
    public byte @Nullable [] encode(Object result, int maxBytes) throws Exception {
      ResponseEntity<?> response = (ResponseEntity<?>) result;
      StringBuilder head =
          new StringBuilder().append(response.getStatusCode().value()).append('\n');
      response
          .getHeaders()
          .forEach((name, values) -> {
            // A cookie is often a credential, and belongs to the first response alone.
            if (!name.strip().toLowerCase(Locale.ROOT).startsWith("set-cookie")
                && !name.equalsIgnoreCase(HttpHeaderNames.REPLAYED)) {
              values.forEach(value ->
                  head.append(URLEncoder.encode(name, UTF_8))
                      .append(':')
                      .append(URLEncoder.encode(value, UTF_8))
                      .append('\n'));
            }
          });
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      bytes.write(head.append('\n').toString().getBytes(UTF_8));
      Object body = response.getBody();
      byte[] bodyBytes = body == null ? new byte[0] : bodies.encode(body, maxBytes);
      if (bodyBytes == null) {
        return null;
      }
      bytes.write(bodyBytes);
      return bytes.toByteArray();
    }

    @Override
    public Object decode(byte[] bytes) throws Exception {
      int headEnd = 0;
      while (bytes[headEnd] != '\n' || bytes[headEnd + 1] != '\n') {
        headEnd++;
      }
      List<String> head = new String(bytes, 0, headEnd, UTF_8).lines().toList();
      ResponseEntity.BodyBuilder response = ResponseEntity.status(Integer.parseInt(head.get(0)));
      for (String line : head.subList(1, head.size())) {
        String[] header = line.split(":", 2);
        response.header(URLDecoder.decode(header[0], UTF_8), URLDecoder.decode(header[1], UTF_8));
      }
      response.header(HttpHeaderNames.REPLAYED, "true");
      byte[] body = Arrays.copyOfRange(bytes, headEnd + 2, bytes.length);
      return body.length == 0 ? response.build() : response.body(bodies.decode(body));
    }
  }
}

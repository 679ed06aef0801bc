package dev.repeatlimit.processor.expression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.processor.diagnostic.ValidationException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PathParserTest {
  private static final List<String> TOKENS =
      List.of(
          "#",
          "#a",
          "b",
          ".",
          "?.",
          "?:",
          "+",
          "(",
          ")",
          "()",
          "[",
          "]",
          "0",
          "-",
          "99999999999999999999",
          "'",
          "''",
          "'x'",
          "\"",
          "T",
          "T(",
          " ",
          "\n",
          "\u00a0",
          "!",
          "==",
          "<",
          "&&",
          " or ",
          "null",
          "true",
          "%s",
          "${",
          "订",
          "😀",
          "\ud800",
          "\0",
          ",");

  @Test
  void parse_randomText_returnsResultOrLocatedError() {
    Random random = new Random(7);
    int parsedCount = 0;
    for (int i = 0; i < 200_000; i++) {
      String text =
          (i % 2 == 0 ? "#a" : "")
              + random
                  .ints(random.nextInt(7), 0, TOKENS.size())
                  .mapToObj(TOKENS::get)
                  .collect(joining());
      try {
        parsedCount +=
            (i % 4 < 2 ? PathParser.parseKey(text) : PathParser.parseCondition(text)).isEmpty()
                ? 0
                : 1;
      } catch (ValidationException failure) {
        int position =
            Integer.parseInt(
                failure.getText().replaceFirst("(?s).*? at position (\\d+)\\..*", "$1"));
        assertThat(position).as(text).isBetween(1, text.length() + 1);
      }
    }
    assertThat(parsedCount).isGreaterThan(10_000);
  }

  @Test
  void parse_extraWhitespace_returnsSameTree() {
    assertThat(PathParser.parseKey("\r\n #a . b ( ) ?. c [ 0 ]\u00a0+\t( #d ?: 'e' ) "))
        .isEqualTo(PathParser.parseKey("#a.b()?.c[0]+(#d?:'e')"));
    assertThat(PathParser.parseCondition("#r.a AND NOT #r.b Or #r.c == TRUE"))
        .isEqualTo(PathParser.parseCondition("#r.a&&!#r.b||#r.c==true"));
  }

  @Test
  void parse_veryLongText_doesNotOverflowStack() {
    assertThat(PathParser.parseKey("#a" + "+#a.b".repeat(12_000))).hasSize(12_001);
    assertThatThrownBy(() -> PathParser.parseKey("(".repeat(60_000)))
        .isInstanceOf(ValidationException.class);
  }
}

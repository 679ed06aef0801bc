package dev.repeatlimit.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.internal.key.ClaimRequest;
import dev.repeatlimit.runtime.internal.key.Digests;
import dev.repeatlimit.runtime.internal.key.KeyEscaper;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The exact places where a key changes its form or meets a limit. */
class KeyEdgesTest {
  private static final int LIMIT = 1 << 20;

  private static ClaimRequest createRequest(Key key) {
    return ClaimRequests.create("op", "p", key, true);
  }

  private static String computeKey(Object... parts) {
    return createRequest(Key.of(parts)).key();
  }

  @Test
  void sizeLimit_nullsAndBuffers_areCounted() {
    assertThatThrownBy(() -> computeKey("x", Collections.nCopies(LIMIT, null)))
        .isInstanceOf(InvalidKeyException.class);
    assertThatThrownBy(() -> computeKey(java.nio.CharBuffer.wrap("é".repeat(LIMIT / 2 + 1))))
        .isInstanceOf(InvalidKeyException.class);
  }

  @Test
  void add_primitive_equalsBoxedValue() {
    Key primitives =
        key -> {
          key.part("a").add('a');
          key.part("b").add((byte) -1);
          key.part("c").add(Long.MIN_VALUE);
          key.part("d").add(0.1f);
          key.part("e").add(1).add(11);
        };
    Key boxes =
        key -> {
          Key.of('a', (byte) -1, Long.MIN_VALUE, 0.1f).writeTo(key);
          key.part("e").addNullable(1).addNullable(11);
        };

    assertThat(createRequest(primitives)).isEqualTo(createRequest(boxes));
    assertThat(createRequest(key -> key.part("blank").add(" ").add(0)).key()).isEqualTo("p:[ ]0");
    assertThatThrownBy(() -> createRequest(key -> key.part("#id").add("x".repeat(LIMIT)).add(0)))
        .isInstanceOf(InvalidKeyException.class)
        .hasMessageContaining("#id");
    assertThatThrownBy(() ->
            createRequest(key -> {
              key.part("#id").add(' ');
              key.beginFingerprint();
              key.part("#amount").add(5);
            }))
        .isInstanceOf(InvalidKeyException.class);
  }

  static Stream<Object> values() {
    return Stream.of(
        "\u0080", "\u07ff", "\u0800", "😀", 1234L, new byte[7], java.nio.CharBuffer.wrap("abc"));
  }

  @ParameterizedTest
  @MethodSource("values")
  void sizeLimit_severalParts_countsUtf8Bytes(Object value) {
    int size =
        value instanceof byte[] bytes ? bytes.length : value.toString().getBytes(UTF_8).length;

    assertThat(computeKey("x".repeat(LIMIT - size), value)).contains("#");
    assertThatThrownBy(() -> computeKey("x".repeat(LIMIT - size + 1), value))
        .isInstanceOf(InvalidKeyException.class);
  }

  @Test
  void sizeLimit_emptyContainers_areCounted() {
    assertThatThrownBy(() -> computeKey(Collections.nCopies(LIMIT + 1, List.of())))
        .isInstanceOf(InvalidKeyException.class);
  }

  @Test
  void shorten_over200Characters_applies() {
    assertThat(computeKey("x".repeat(198))).hasSize(200);
    assertThat(computeKey("x".repeat(199))).hasSize(185);
  }

  @Test
  void escapeName_separatorOrHashTag_isEscaped() {
    assertThat(KeyEscaper.escapeName("a:{b}(c)")).isEqualTo("a%3A%7Bb%7D(c)");
  }

  @Test
  void isMissing_nullOrEmpty_isTrue() {
    assertThat(Arrays.asList(null, "", Optional.empty())).allMatch(KeyWriter::isMissing);
    assertThat(List.of(" ", 0, Optional.of(""), List.of())).noneMatch(KeyWriter::isMissing);
  }

  @Test
  void wholeObject_orMapOfItsProperties_givesSameDigestKey() {
    Object bean = new Object();
    Key whole =
        key -> {
          key.setPropertyReader((value, properties) -> {
            if (value.equals(bean)) {
              properties.add("a", 1);
              properties.add("b", "x");
            }
            return value.equals(bean);
          });
          key.part("#bean").add(bean);
        };

    assertThat(createRequest(whole).key())
        .isEqualTo("p:#" + Digests.toHexDigest("p:(a=1,b=x)"))
        .isEqualTo(computeKey(Map.of("b", "x", "a", 1)));
  }

  @Test
  void scalar_small_keepsReadableText() {
    assertThat(computeKey('c')).isEqualTo("p:c");
    assertThat(computeKey(new byte[] {10})).isEqualTo("p:0a");
    assertThat(computeKey(Optional.of(5), Optional.of(Optional.of(5)), Duration.ofSeconds(1)))
        .isEqualTo("p:5:[5]:PT1S");
    assertThat(computeKey(0.1 + 0.2, 0.3, new BigDecimal("100")))
        .isEqualTo("p:0.30000000000000004:0.3:100");
  }

  @Test
  void fingerprint_differentPayloads_differsWithSameKey() {
    ClaimRequest one = createRequest(Key.of("k").withFingerprint(1));
    ClaimRequest two = createRequest(Key.of("k").withFingerprint(2));

    assertThat(one.key()).isEqualTo(two.key());
    assertThat(one.fingerprint()).isNotEqualTo(two.fingerprint());
  }

  @Test
  void withFingerprint_calledTwice_appendsValues() {
    assertThat(createRequest(Key.of("k").withFingerprint(1).withFingerprint("x")))
        .isEqualTo(createRequest(Key.of("k").withFingerprint(1, "x")));
  }

  @Test
  void key_manyParts_includesAll() {
    Object[] parts = IntStream.range(0, 100_000).mapToObj(i -> i % 2 == 0 ? i : "v" + i).toArray();
    String text = Arrays.stream(parts).map(String::valueOf).collect(joining(":", "p:", ""));

    ClaimRequest request = createRequest(Key.of(parts).withFingerprint(parts));

    assertThat(request.key()).isEqualTo(text.substring(0, 120) + '#' + Digests.toHexDigest(text));
    assertThat(request.fingerprint()).isEqualTo(Digests.toBase64Digest(text.substring(1)));
  }

  @Test
  void join_longValues_areBracketed() {
    String value = "x_".repeat(150);
    Key joined =
        key -> key.part("joined").add(value).addLiteral("_").add(value).add(7).addLiteral("-");

    assertThat(createRequest(joined).key())
        .endsWith(Digests.toHexDigest("p:[" + value + "]_[" + value + "]7-"));
  }

  @Test
  void part_withoutValue_keepsSeparator() {
    assertThat(createRequest(key -> key.part("a").part("b").add(1).part("c")).key())
        .isEqualTo("p::1:");
  }

  @Test
  void invalidKey_seventeenthPart_isNamed() {
    Object[] parts = Collections.nCopies(17, "x").toArray();
    parts[16] = null;

    assertThatThrownBy(() -> computeKey(parts)).hasMessageContaining("\"part 17\"");
  }
}

package dev.repeatlimit.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.repeatlimit.runtime.internal.key.ValueEncoder;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTest {
  private static final List<String> SPECIAL_TEXTS =
      List.of(
          "", " ", "a", "b", ":", "%", "%3A", ",", "=", "~", "~~", "''", "[", "]", "(", ")", "{",
          "}", "#", "_", "null", "\n", "\0", "?", "\ud800", "\udc00", "订", "😀");

  private static String computeKey(Key key) {
    return ClaimRequests.create("op", "ns:op", key, true).key();
  }

  private static String encodeValue(Object value) {
    return new ValueEncoder((_, _) -> false, 0).encodeToText(value);
  }

  @Test
  void encode_commonValues_isReadable() {
    assertThat(computeKey(Key.of(42, "订单 7", DayOfWeek.MONDAY, Key.NULL)))
        .isEqualTo("ns:op:42:订单 7:MONDAY:~");
    assertThat(computeKey(Key.of())).isEqualTo("ns:op");
    assertThat(computeKey(Key.of("a:b", "{c}\r\n"))).isEqualTo("ns:op:a%3Ab:%7Bc%7D%0D%0A");
    assertThat(encodeValue(Map.of("ab", List.of(1, ""), "a", Set.of(2, 1), "a1", Optional.empty())))
        .isEqualTo("(a=(1,2),a1=~~,ab=[1,''])");
    assertThat(
            encodeValue(
                new Object[] {
                  new byte[] {1, -1},
                  new char[] {'x'},
                  new float[] {.1f},
                  new boolean[] {true},
                  new short[] {3},
                  new long[] {4},
                  new double[] {2e-3}
                }))
        .isEqualTo("[01ff,[x],[0.1],[true],[3],[4],[0.002]]");
  }

  @Test
  @SuppressWarnings("JavaUtilDate")
  void encode_equalValues_givesSameText() {
    assertThat(
            Stream.of(
                    5,
                    5L,
                    (short) 5,
                    (byte) 5,
                    5.0,
                    5f,
                    "5",
                    '5',
                    CharBuffer.wrap("5"),
                    BigInteger.valueOf(5),
                    new BigDecimal("5.00"),
                    Optional.of(5),
                    OptionalInt.of(5),
                    OptionalLong.of(5),
                    OptionalDouble.of(5))
                .map(KeyTest::encodeValue))
        .containsOnly("5");
    assertThat(
            Stream.of(new BigDecimal("1E+2"), new BigDecimal("100.0"), 100)
                .map(KeyTest::encodeValue))
        .containsOnly("100");
    assertThat(Stream.of(new BigDecimal("0E+999999999"), -0.0, 0).map(KeyTest::encodeValue))
        .containsOnly("0");
    assertThat(encodeValue(new int[] {1, 2}))
        .isEqualTo(encodeValue(List.of(1, 2)))
        .isEqualTo(encodeValue(new ArrayDeque<>(List.of(1, 2))))
        .isNotEqualTo(encodeValue(new ConcurrentLinkedQueue<>(List.of(2, 1))));
    assertThat(encodeValue(new ConcurrentLinkedQueue<>(List.of(2, 1)))).isEqualTo("[2,1]");
    assertThat(encodeValue(new PriorityQueue<>(List.of(1, 3, 2)))).isEqualTo("(1,2,3)");
    assertThat(encodeValue(java.sql.Date.valueOf("2026-01-01"))).isEqualTo("2026-01-01");
    assertThat(encodeValue(new java.sql.Time(java.sql.Time.valueOf("10:00:00").getTime() + 5)))
        .isEqualTo("10%3A00%3A00.005");
    assertThat(
            Stream.of(new java.util.Date(1500), new Timestamp(1500), Instant.ofEpochMilli(1500))
                .map(KeyTest::encodeValue))
        .containsOnly("1970-01-01T00%3A00%3A01.500Z");
    assertThat(encodeValue(Double.parseDouble("1.0E23"))).isEqualTo("1" + "0".repeat(23));
    assertThat(encodeValue(Double.NaN)).isEqualTo("NaN");
  }

  @Test
  void encode_nestedOptionals_differ() {
    assertThat(
            Stream.of(null, Optional.empty(), Optional.of(Optional.empty()), Optional.of(List.of()))
                .map(KeyTest::encodeValue))
        .doesNotHaveDuplicates();
  }

  @Test
  void encode_randomValues_isInjective() {
    Map<ByteBuffer, Object> byKey = new HashMap<>();
    for (int seed = 0; seed < 30_000; seed++) {
      List<Object> parts = parts(seed, 1);
      String key = computeKey(Key.of(parts.toArray()));
      assertThat(computeKey(Key.of(parts(seed, 2).toArray()))).as("seed %d", seed).isEqualTo(key);
      assertThat(byKey.computeIfAbsent(UTF_8.encode(key), _ -> parts))
          .as("seed %d", seed)
          .isEqualTo(parts);
      assertThat(key).doesNotContain("{", "}", "\n", "\0");
    }
    assertThat(byKey).hasSizeGreaterThan(15_000);
  }

  private static List<Object> parts(int seed, int order) {
    SplittableRandom random = new SplittableRandom(seed);
    List<Object> parts = new ArrayList<>(List.of("x"));
    for (int n = random.nextInt(1, 3); n > 0; n--) {
      parts.add(value(random, new Random(order), 2));
    }
    return parts;
  }

  private static Object value(SplittableRandom random, Random order, int depth) {
    int kind = random.nextInt(depth == 0 ? 3 : 6);
    if (kind < 3) {
      return random.nextInt(12) == 0 ? Key.NULL : text(random);
    }
    List<Object> elements = new ArrayList<>();
    for (int n = random.nextInt(kind == 5 ? 1 : 0, 4); n > 0; n--) {
      elements.add(value(random, order, depth - 1));
    }
    if (kind == 3) {
      return elements;
    }
    Map<Object, Object> values = new HashMap<>();
    elements.forEach(element -> values.put(element, text(random)));
    Collections.shuffle(elements, order);
    Map<Object, Object> shuffled = new LinkedHashMap<>();
    elements.forEach(element -> shuffled.put(element, values.get(element)));
    return kind == 4 ? shuffled.keySet() : shuffled;
  }

  private static String text(SplittableRandom random) {
    return random
        .ints(random.nextInt(3), 0, SPECIAL_TEXTS.size())
        .mapToObj(SPECIAL_TEXTS::get)
        .collect(joining());
  }

  @ParameterizedTest
  @ValueSource(strings = {"_", "", ":", "aa", "3A", "'"})
  void join_anySeparator_isInjective(String separator) {
    List<String> texts =
        SPECIAL_TEXTS.stream()
            .flatMap(a -> Stream.of(a, a + "_", "a" + a, a + ":"))
            .distinct()
            .toList();
    Set<String> keys = new HashSet<>();
    for (String a : texts) {
      for (String b : texts) {
        keys.add(
            computeKey(key -> {
              key.part("#n").add(1).part("#a + #b").add(a);
              (separator.isEmpty() ? key : key.addLiteral(separator)).add(b);
            }));
      }
    }
    assertThat(keys).hasSize(texts.size() * texts.size());
  }

  @Test
  void join_unambiguous_equalsConcatenatedText() {
    assertThat(computeKey(key -> key.part("").addLiteral("u").add(7).addLiteral("_").add("x")))
        .isEqualTo(computeKey(Key.of("u7_x")));
  }

  @Test
  void encode_randomDoubles_roundTrips() {
    new Random(3)
        .longs(2000)
        .mapToDouble(Double::longBitsToDouble)
        .filter(d -> Math.abs(d) < 1e40 && Math.abs(d) > 1e-40)
        .forEach(d -> assertThat(Double.parseDouble(encodeValue(d))).isEqualTo(d));
  }

  @Test
  void shorten_longKeys_stayDistinct() {
    assertThat(computeKey(Key.of("x".repeat(194)))).hasSize(200).doesNotContain("#");
    assertThat(computeKey(Key.of("x".repeat(195))))
        .matches("ns:op:x{114}#[0-9a-f]{64}")
        .isNotEqualTo(computeKey(Key.of("x".repeat(194) + "y")));
    assertThat(computeKey(Key.of("x" + "😀".repeat(200))))
        .startsWith("ns:op:x" + "😀".repeat(56) + "#");
  }

  @Test
  void invalidKey_missingValue_namesPath() {
    assertThatThrownBy(() -> computeKey(key -> key.part("#order.id").add(null)))
        .isInstanceOf(InvalidKeyException.class)
        .hasMessageStartingWith("op: \"#order.id\" is null, or passes through a null");
    for (Object blank :
        Arrays.asList(
            "",
            " \t\u3000",
            null,
            Optional.empty(),
            Optional.of(" "),
            new byte[0],
            ' ',
            Key.NULL)) {
      assertThatThrownBy(() ->
              computeKey(key ->
                  key.part("'a'")
                      .addLiteral("a")
                      .part("#id")
                      .addNullable(blank)
                      .part("#b")
                      .add("")))
          .hasMessageContaining("\"#id\" is null or blank");
    }
    assertThatThrownBy(() -> computeKey(Key.of(" ").withFingerprint("x")))
        .isInstanceOf(InvalidKeyException.class);
    assertThat(computeKey(Key.of("", 0))).isEqualTo("ns:op:'':0");
    assertThatThrownBy(() ->
            computeKey(key -> {
              throw new IOException();
            }))
        .isInstanceOf(InvalidKeyException.class)
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void limits_exceeded_areReportedWithoutValue() {
    int limit = 1 << 20;
    assertThat(computeKey(Key.of("x".repeat(limit)).withFingerprint(new byte[limit])))
        .contains("#");
    assertThat(computeKey(Key.of("é订😀".repeat(limit / 9)))).contains("#");
    for (Object huge :
        List.of(
            "x".repeat(limit + 1),
            "é订😀".repeat(limit / 9 + 1),
            new byte[limit + 1],
            new BigDecimal("1E+999999999"),
            BigInteger.ONE.shiftLeft(1 << 26),
            Collections.nCopies(Integer.MAX_VALUE, ""),
            Collections.nCopies(limit / 5, 123456))) {
      assertThatThrownBy(() -> computeKey(Key.of(huge)))
          .hasMessage("op: \"part 1\" is over the limit of 1 MiB of key material");
    }
    List<Object> nested = Stream.<Object>iterate("x", List::of).limit(34).toList();
    assertThat(computeKey(Key.of(nested.get(32), nested.get(32)))).contains("[x]");
    assertThatThrownBy(() -> computeKey(Key.of(nested.get(33))))
        .hasMessageContaining("more than 32 levels");
    for (Object unstable : List.of(new Object(), new AtomicLong(), Path.of("secret"))) {
      assertThatThrownBy(() -> computeKey(Key.of(unstable)))
          .hasMessageContaining(unstable.getClass().getName())
          .hasMessageNotContaining("secret");
    }
  }
}

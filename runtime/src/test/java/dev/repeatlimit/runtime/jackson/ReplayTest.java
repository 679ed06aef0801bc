package dev.repeatlimit.runtime.jackson;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.testing.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.repeatlimit.runtime.AlreadyDoneException;
import dev.repeatlimit.runtime.Fixture;
import dev.repeatlimit.runtime.Idempotency;
import dev.repeatlimit.runtime.IdempotencyListener.Event;
import dev.repeatlimit.runtime.ResultType;
import dev.repeatlimit.runtime.Status;
import dev.repeatlimit.runtime.Store;
import dev.repeatlimit.runtime.memory.InMemoryStore;
import dev.repeatlimit.testing.ConcurrentTasks;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Results are written with one Jackson and read with the other. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class ReplayTest {
  record Receipt(
      BigDecimal total,
      OffsetDateTime at,
      ZonedDateTime show,
      Duration length,
      Optional<String> note,
      Set<Seat> seats,
      Map<Long, List<UUID>> codes) {}

  enum Seat {
    A,
    B,
    C;

    @Override
    public String toString() {
      return "seat";
    }
  }

  static class Envelope<T> {
    private int code;
    private T data;

    public boolean isSuccess() {
      return code == 200;
    }

    public T getData() {
      return data;
    }
  }

  record Hidden(String shown, @JsonIgnore String secret) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
  static class NamesItsClass {}

  @AutoClose private final Fixture fixture = new Fixture();
  private final Idempotency writer;
  private final Idempotency reader;

  ReplayTest(boolean writesWith3) {
    Store store = InMemoryStore.create();
    writer =
        fixture.createInstance(
            store,
            b ->
                b.maxResultBytes(2000)
                    .codec(writesWith3 ? JacksonCodec.jackson3() : JacksonCodec.jackson2()));
    reader =
        fixture.createInstance(
            store, b -> b.codec(writesWith3 ? JacksonCodec.jackson2() : JacksonCodec.jackson3()));
  }

  private <T> T replayResult(T result, ResultType<T> type) {
    writer.forget("op", "k");
    assertThat(
            createBuilder(writer).replay(type).build().<T, RuntimeException>call(KEY, () -> result))
        .isSameAs(result);
    return createBuilder(reader)
        .replay(type)
        .build()
        .call(
            KEY,
            () -> {
              throw new AssertionError("ran twice");
            });
  }

  @Test
  void replay_commonTypes_equalsFirstResult() {
    Receipt receipt =
        new Receipt(
            new BigDecimal("10.500"),
            OffsetDateTime.parse("2027-01-02T03:04:05.123456789+05:45"),
            ZonedDateTime.parse("2027-07-01T20:00+02:00[Europe/Paris]"),
            Duration.ofNanos(1_000_000_001),
            Optional.empty(),
            new LinkedHashSet<>(List.of(Seat.C, Seat.A)),
            Map.of(7L, List.of(new UUID(1, 2))));
    assertThat(replayResult(List.of(receipt), new ResultType<List<Receipt>>() {}))
        .containsExactly(receipt);
    assertThat(replayResult(null, new ResultType<Receipt>() {})).isNull();
    assertThat(replayResult("", new ResultType<String>() {})).isEmpty();
    assertThat(replayResult("a|b\n订😀", new ResultType<String>() {})).isEqualTo("a|b\n订😀");
    assertThat(replayResult(Optional.empty(), new ResultType<Optional<String>>() {})).isEmpty();
    assertThat(replayResult(new byte[] {1, -1}, new ResultType<byte[]>() {}))
        .containsExactly(1, -1);
    assertThat(replayResult(5L, new ResultType<Long>() {})).isEqualTo(5L);
    assertThat(fixture.events).containsOnly(Event.SUCCEEDED, Event.REPLAYED);
  }

  @Test
  void replay_beanWithComputedGetter_returnsIndependentCopy() {
    Envelope<List<Long>> first = new Envelope<>();
    first.code = 200;
    first.data = new ArrayList<>(List.of(1L));
    ResultType<Envelope<List<Long>>> type = new ResultType<>() {};
    replayResult(first, type).data.clear();
    first.data.clear();
    assertThat(createBuilder(writer).replay(type).build().begin(KEY).firstResult().data)
        .containsExactly(1L);
  }

  @Test
  void replay_lossyResult_isNotStored() {
    Envelope<Object> untyped = new Envelope<>();
    untyped.data = 5L;
    List<Callable<?>> replays =
        List.of(
            () -> replayResult(new Hidden("a", "the secret"), new ResultType<Hidden>() {}),
            () -> replayResult(untyped, new ResultType<Envelope<Object>>() {}),
            () -> replayResult(new Envelope<String>() {}, new ResultType<Envelope<String>>() {}),
            () -> replayResult(new NamesItsClass(), new ResultType<NamesItsClass>() {}),
            () -> replayResult("x".repeat(2000), new ResultType<String>() {}));
    String log =
        Fixture.captureLog(logged -> {
          replays.forEach(replay ->
              assertThat(ConcurrentTasks.captureOutcome(replay))
                  .isInstanceOf(AlreadyDoneException.class));
          waitUntil(
              "each is reported",
              () ->
                  Collections.frequency(List.copyOf(fixture.events), Event.RESULT_NOT_REPLAYABLE)
                      == replays.size());
        });
    assertThat(log)
        .contains("result.secret is not the same", "over the limit of 2000")
        .doesNotContain("the secret");
  }

  @Test
  void replay_resultTypeChanged_isRejected() {
    replayResult(Map.of("removed", 1), new ResultType<Map<String, Integer>>() {});
    assertThatThrownBy(() -> createBuilder(reader).replay(Hidden.class).build().begin(KEY))
        .isInstanceOf(AlreadyDoneException.class);
  }

  record Stamped(@JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss") LocalDateTime createdAt) {}

  static class Account {
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    long id;

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    List<String> tags;

    @JsonProperty("label")
    public String getLabel() {
      return "account " + id;
    }
  }

  @Test
  void replay_presentationAnnotations_returnsExactValue() {
    Stamped stamped = new Stamped(LocalDateTime.of(2027, 1, 1, 12, 0, 0, 123_000_000));
    assertThat(replayResult(stamped, new ResultType<Stamped>() {})).isEqualTo(stamped);
    Account account = new Account();
    account.id = 7;
    account.tags = List.of();
    assertThat(replayResult(account, new ResultType<Account>() {}))
        .usingRecursiveComparison()
        .isEqualTo(account);
  }

  static class Ticket {
    long id = 1;
    @JsonIgnore String accessCode;

    @Override
    public boolean equals(Object other) {
      return other instanceof Ticket ticket && ticket.id == id;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(id);
    }
  }

  @SuppressWarnings("serial")
  static class Page extends ArrayList<String> {
    int totalCount = 9;
  }

  static class CustomPage extends AbstractList<String> {
    int totalCount;

    @Override
    public String get(int index) {
      throw new IndexOutOfBoundsException();
    }

    @Override
    public int size() {
      return 0;
    }
  }

  static class Cached {
    transient String note;

    public String getNote() {
      return note;
    }
  }

  @Test
  void replay_stateLostInsideContainer_isNotStoredAndIncidentNamesProperty() {
    Ticket ticket = new Ticket();
    ticket.accessCode = "A-17";
    Cached cached = new Cached();
    cached.note = "note";
    CustomPage page = new CustomPage();
    page.totalCount = 42;
    Map<String, Callable<?>> replays =
        Map.of(
            "result[].accessCode",
            () -> replayResult(Set.of(ticket), new ResultType<Set<Ticket>>() {}),
            "result[][].accessCode",
            () ->
                replayResult(
                    Map.of("a", Set.of(ticket)), new ResultType<Map<String, Set<Ticket>>>() {}),
            "result (a " + Page.class.getName(),
            () -> replayResult(new Page(), new ResultType<List<String>>() {}),
            "result.totalCount",
            () -> replayResult(page, new ResultType<CustomPage>() {}),
            "result.note",
            () -> replayResult(cached, new ResultType<Cached>() {}));
    replays.forEach((property, replay) ->
        Fixture.captureLog(logged -> {
          assertThat(ConcurrentTasks.captureOutcome(replay))
              .isInstanceOf(AlreadyDoneException.class);
          waitUntil("the incident names " + property, () -> logged.get().contains(property));
        }));
  }

  @Test
  @SuppressWarnings("NonApiType")
  void replay_declaredHashTables_keepIterationOrder() {
    HashSet<Integer> set = new HashSet<>(1024);
    set.addAll(List.of(17, 2, 33));
    HashMap<Integer, Integer> map = new HashMap<>(1024);
    set.forEach(key -> map.put(key, key));
    assertThat(replayResult(set, new ResultType<HashSet<Integer>>() {})).containsExactly(2, 17, 33);
    assertThat(replayResult(map, new ResultType<HashMap<Integer, Integer>>() {}).keySet())
        .containsExactly(2, 17, 33);
  }

  @Test
  @SuppressWarnings("ReferenceEquality")
  void replay_resultFarOverLimit_stopsEncodingAtLimit() {
    AtomicInteger readCount = new AtomicInteger();
    List<String> endless =
        new AbstractList<>() {
          @Override
          public String get(int index) {
            return "element " + readCount.incrementAndGet();
          }

          @Override
          public int size() {
            return Integer.MAX_VALUE;
          }
        };
    assertThat(
            createBuilder(writer)
                    .replay(new ResultType<List<String>>() {})
                    .build()
                    .call(KEY, () -> endless)
                == endless)
        .isTrue();
    assertThat(readCount).hasValueLessThan(2000);
    assertThat(writer.status("op", KEY)).isEqualTo(Status.DONE);
  }
}

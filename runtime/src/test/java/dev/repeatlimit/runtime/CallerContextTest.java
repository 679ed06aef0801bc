package dev.repeatlimit.runtime;

import static dev.repeatlimit.runtime.Fixture.KEY;
import static dev.repeatlimit.runtime.Fixture.createBuilder;
import static dev.repeatlimit.runtime.Fixture.tryCall;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.OnFailure;
import dev.repeatlimit.testing.Polling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallerContextTest {
  @AutoClose private final Fixture fixture = new Fixture();
  private final FaultInjectingStore store = new FaultInjectingStore();
  private final List<Function<TransactionOutcome, CompletableFuture<?>>> actions =
      new ArrayList<>();
  private CallerContext.Transaction open = actions::add;
  private String user;
  private final Idempotency local =
      fixture.createInstance(
          store,
          b ->
              b.callerContext(
                  new CallerContext() {
                    @Override
                    public Transaction transaction() {
                      return open;
                    }

                    @Override
                    public String principal() {
                      return user;
                    }
                  }));

  private void end(boolean committed) {
    open = null;
    actions.forEach(action ->
        action
            .apply(committed ? TransactionOutcome.COMMITTED : TransactionOutcome.ROLLED_BACK)
            .join());
  }

  @ParameterizedTest
  @CsvSource({"true,RELEASE,DONE", "false,RELEASE,ABSENT", "false,BLOCK,OUTCOME_UNKNOWN"})
  void finish_callerTransactionOpen_waitsForItsOutcome(
      boolean commits, OnFailure onFailure, Status after) {
    assertThat(tryCall(createBuilder(local).onFailure(onFailure).build(), KEY)).isEqualTo("ran");
    assertThat(local.status("op", "k")).isEqualTo(Status.IN_PROGRESS);
    end(commits);
    assertThat(local.status("op", "k")).isEqualTo(after);
  }

  @Test
  void uncommittedSuccess_otherTransaction_isInProgress() {
    tryCall(createBuilder(local).build(), KEY);
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo(AlreadyDoneException.class);
    open = null;
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo(InProgressException.class);
    end(true);
  }

  @Test
  void noDuration_sameTransaction_allowsSequentialButNotNestedCall() {
    Operation<Object> operation = local.operation("op").build();
    tryCall(operation, KEY);

    Object nested = operation.call(KEY, () -> tryCall(operation, KEY));
    assertThat(nested).isEqualTo(InProgressException.class);
    assertThat(tryCall(operation, KEY)).isEqualTo("ran");
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo(InProgressException.class);
    open = action -> {};
    assertThat(tryCall(operation, KEY)).isEqualTo(InProgressException.class);
    end(true);
    assertThat(local.status("op", KEY)).isEqualTo(Status.ABSENT);
  }

  @Test
  void callAsync_inTransaction_startsOnCallerThreadAndFollowsRollback() {
    store.after = kind -> CompletableFuture.runAsync(() -> Polling.sleepMillis(20));
    CompletableFuture<Thread> ranOn =
        createBuilder(local).build().callAsync(KEY, () -> completedFuture(Thread.currentThread()));
    assertThat(ranOn.join()).isSameAs(Thread.currentThread());
    end(false);
    assertThat(local.status("op", "k")).isEqualTo(Status.ABSENT);
  }

  @Test
  void begin_transactionCannotBeObserved_releasesKey() {
    open =
        action -> {
          throw new IllegalStateException("ending");
        };
    assertThat(tryCall(createBuilder(local).build(), KEY)).isEqualTo(IllegalStateException.class);
    assertThat(local.status("op", "k")).isEqualTo(Status.ABSENT);
  }

  @Test
  void replay_otherPrincipal_isRejected() {
    open = null;
    user = "ann";
    Operation<String> operation = createBuilder(local).replay(String.class).build();
    operation.begin(KEY).returned("hers");
    assertThat(tryCall(operation, KEY)).isEqualTo("hers");
    for (String other : Arrays.asList("bob", null)) {
      user = other;
      assertThat(tryCall(operation, KEY)).isEqualTo(AlreadyDoneException.class);
    }
  }
}

package dev.repeatlimit.bench.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.bench.chaos.CallRecord.Outcome;
import dev.repeatlimit.bench.chaos.HistoryChecker.Finding;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Small histories of one key, with times in milliseconds. */
class HistoryCheckerTest {
  private static final long MS = 1_000_000;

  private static CallRecord createExecution(
      int process, long startMillis, long endMillis, boolean fails) {
    return new CallRecord(
        process,
        1,
        startMillis * MS,
        startMillis * MS + 1,
        endMillis * MS - 1,
        endMillis * MS,
        fails,
        Outcome.METHOD_OUTCOME);
  }

  private static CallRecord createRejection(long timeMillis, Outcome outcome) {
    return new CallRecord(9, 1, timeMillis * MS, 0, 0, timeMillis * MS + 1, false, outcome);
  }

  private static Set<Finding> check(
      List<Fault> faults, long reportedLosses, CallRecord... history) {
    return new HistoryChecker(faults)
        .check(Stream.of(history), process -> reportedLosses, 0)
        .keySet();
  }

  private static Set<Finding> check(CallRecord... history) {
    return check(List.of(), 0, history);
  }

  @Test
  void check_retryAfterFailureAndValidRejections_findsNothing() {
    assertThat(
            check(
                createExecution(1, 10, 20, true),
                createRejection(15, Outcome.IN_PROGRESS),
                createExecution(2, 21, 30, false),
                createRejection(40, Outcome.ALREADY_DONE)))
        .isEmpty();
  }

  @Test
  void check_overlapOrRunAfterSuccess_findsDuplicateExecution() {
    assertThat(check(createExecution(1, 10, 20, true), createExecution(2, 15, 30, true)))
        .containsExactly(Finding.DUPLICATE_EXECUTION);
    assertThat(check(createExecution(1, 10, 20, false), createExecution(2, 9000, 9010, true)))
        .containsExactly(Finding.DUPLICATE_EXECUTION);
  }

  @Test
  void check_rejectionAfterFailure_findsFalseRejection() {
    for (Outcome rejection : List.of(Outcome.IN_PROGRESS, Outcome.ALREADY_DONE, Outcome.REJECTED)) {
      assertThat(check(createExecution(1, 10, 20, true), createRejection(21, rejection)))
          .containsExactly(Finding.FALSE_REJECTION);
    }
  }

  @Test
  void check_errorInsteadOfResult_findsWrongOutcome() {
    assertThat(check(new CallRecord(1, 1, 1, 2, 3, 4, false, Outcome.ERROR)))
        .containsExactly(Finding.WRONG_OUTCOME);
  }

  @Test
  void check_secondExecution_isAllowedOnlyAfterReportedLeaseLoss() {
    CallRecord[] history = {
      createExecution(1, 10, 4000, false), createExecution(2, 3500, 3510, false)
    };
    List<Fault> longPause = List.of(new Fault(Fault.Kind.FREEZE_WORKER, 1, 20 * MS, 3900 * MS));

    assertThat(check(longPause, 1, history)).containsExactly(Finding.LIMIT_DISCONNECTED);
    assertThat(check(longPause, 0, history)).contains(Finding.LOSS_NOT_REPORTED);
    assertThat(
            check(List.of(new Fault(Fault.Kind.FREEZE_WORKER, 1, 20 * MS, 900 * MS)), 1, history))
        .containsExactly(Finding.DUPLICATE_EXECUTION);
    assertThat(
            check(List.of(new Fault(Fault.Kind.FREEZE_WORKER, 3, 20 * MS, 3900 * MS)), 1, history))
        .containsExactly(Finding.DUPLICATE_EXECUTION);
  }

  @Test
  void check_killedOwner_allowsRejectionsForOneLease() {
    List<Fault> kill = List.of(new Fault(Fault.Kind.KILL_WORKER, 1, 20 * MS, 21 * MS));
    CallRecord killed = new CallRecord(1, 1, 10 * MS, 11 * MS, 0, 0, false, Outcome.NONE);

    assertThat(
            check(
                kill,
                0,
                killed,
                createRejection(2900, Outcome.IN_PROGRESS),
                createExecution(2, 3100, 3110, false)))
        .isEmpty();
    assertThat(check(kill, 0, killed, createRejection(5000, Outcome.IN_PROGRESS)))
        .containsExactly(Finding.FALSE_REJECTION);
  }
}

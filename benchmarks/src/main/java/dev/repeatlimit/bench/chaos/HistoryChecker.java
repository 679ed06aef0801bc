package dev.repeatlimit.bench.chaos;

import static java.util.stream.Collectors.groupingBy;

import dev.repeatlimit.bench.chaos.CallRecord.Outcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks a history against the at-most-once guarantee, given only the injected faults. */
final class HistoryChecker {
  private static final long LEASE_NANOS = ChaosMain.LEASE.toNanos();
  private static final long TIMEOUT_NANOS = ChaosMain.STORE_TIMEOUT.toNanos();

  enum Finding {
    DUPLICATE_EXECUTION("a key ran twice at once, or again after a success"),
    WRONG_OUTCOME("the caller did not get the method's own outcome"),
    FALSE_REJECTION("a key that was neither running nor done was rejected"),
    ORPHANED_LOCK("a lock was still held a lease after the last call"),
    LOSS_NOT_REPORTED("a second run after a lost lease was not reported"),
    LIMIT_KILLED(
        "stated limit: a second run, the lock owner killed before its completion record was confirmed"),
    LIMIT_DISCONNECTED(
        "stated limit: a second run, the lock owner disconnected until its lease expired");

    final String text;

    Finding(String text) {
      this.text = text;
    }

    boolean isViolation() {
      return this != LIMIT_KILLED && this != LIMIT_DISCONNECTED;
    }
  }

  private final List<Fault> faults;
  private final Map<Integer, Long> killedAt = new HashMap<>();
  private final Map<Integer, Set<CallRecord>> disconnectedOwners = new HashMap<>();
  private final Map<Finding, List<String>> findings = new EnumMap<>(Finding.class);

  HistoryChecker(List<Fault> faults) {
    this.faults = faults;
    faults.stream()
        .filter(fault -> fault.kind() == Fault.Kind.KILL_WORKER)
        .forEach(kill -> killedAt.put(kill.process(), kill.to()));
  }

  /** Returns the findings by type, with a description of each occurrence. */
  Map<Finding, List<String>> check(
      Stream<CallRecord> history, IntToLongFunction reportedLosses, int remainingLockCount) {
    history.collect(groupingBy(CallRecord::key)).values().forEach(this::checkKey);
    disconnectedOwners.forEach((process, owners) -> {
      // A process may be killed before it can report.
      long reported =
          killedAt.containsKey(process) ? owners.size() : reportedLosses.applyAsLong(process);
      owners.stream().skip(reported).forEach(owner -> addFinding(Finding.LOSS_NOT_REPORTED, owner));
    });
    IntStream.range(0, remainingLockCount).forEach(lock -> addFinding(Finding.ORPHANED_LOCK));
    return findings;
  }

  private void checkKey(List<CallRecord> calls) {
    List<CallRecord> executions =
        calls.stream()
            .filter(CallRecord::hasStarted)
            .sorted(Comparator.comparingLong(CallRecord::started))
            .toList();
    for (int i = 0; i < executions.size(); i++) {
      for (CallRecord previous : executions.subList(0, i)) {
        if (previous.hasSucceeded()
            || executions.get(i).started() < getTimeOrKillTime(previous, previous.ended())) {
          classifySecondExecution(previous, executions.get(i));
        }
      }
    }
    for (CallRecord call : calls) {
      if (call.outcome() != Outcome.NONE
          && call.hasStarted() != (call.outcome() == Outcome.METHOD_OUTCOME)) {
        addFinding(Finding.WRONG_OUTCOME, call);
      } else if (isFalseRejection(call, calls)) {
        addFinding(Finding.FALSE_REJECTION, call, calls);
      }
    }
  }

  private void classifySecondExecution(CallRecord first, CallRecord second) {
    boolean isCompletionUnconfirmed =
        first.outcome() == Outcome.NONE
            || first.returned() - first.ended() > TIMEOUT_NANOS * 9 / 10;
    if (isCompletionUnconfirmed
        && killedAt.getOrDefault(first.process(), Long.MAX_VALUE) < second.started()
        && second.started() - first.invoked() > LEASE_NANOS * 9 / 10) {
      addFinding(Finding.LIMIT_KILLED, first, second);
      return;
    }
    // Either call may be the paused one: the second can pause between its claim and its start.
    for (CallRecord owner : List.of(first, second)) {
      if (wasDisconnected(owner, second.started())) {
        disconnectedOwners.computeIfAbsent(owner.process(), process -> new HashSet<>()).add(owner);
        addFinding(Finding.LIMIT_DISCONNECTED, first, second);
        return;
      }
    }
    addFinding(Finding.DUPLICATE_EXECUTION, first, second);
  }

  /**
   * A lease is renewed after a third of its time, so only an outage above two thirds expires it.
   */
  private boolean wasDisconnected(CallRecord owner, long until) {
    return until - owner.invoked() > LEASE_NANOS * 9 / 10
        && faults.stream()
            .anyMatch(fault ->
                fault.disconnects(owner.process())
                    && fault.from() < getTimeOrKillTime(owner, owner.returned())
                    && fault.getOverlapNanos(owner.invoked(), until) > LEASE_NANOS * 2 / 3);
  }

  private boolean isFalseRejection(CallRecord call, List<CallRecord> calls) {
    return switch (call.outcome()) {
      case ALREADY_DONE -> !wasDone(call, calls);
      case IN_PROGRESS -> !wasLocked(call, calls);
      case REJECTED -> !wasDone(call, calls) && !wasLocked(call, calls);
      case NONE, METHOD_OUTCOME, ERROR -> false;
    };
  }

  private static boolean wasDone(CallRecord call, List<CallRecord> calls) {
    return calls.stream()
        .anyMatch(other -> other.hasSucceeded() && other.ended() < call.returned());
  }

  private boolean wasLocked(CallRecord call, List<CallRecord> calls) {
    // Duplicates in one process share the response to a claim that is already in flight.
    long earliestClaimNanos =
        calls.stream()
            .filter(other ->
                other.process() == call.process()
                    && getTimeOrKillTime(other, other.returned()) >= call.invoked())
            .mapToLong(CallRecord::invoked)
            .min()
            .orElseThrow();
    return calls.stream()
        .anyMatch(other ->
            !other.equals(call)
                && other.invoked() < call.returned()
                && getLatestLockExpiry(other) > earliestClaimNanos);
  }

  /**
   * A call releases its lock before it returns. After a fault, the lock may remain for one lease.
   */
  private long getLatestLockExpiry(CallRecord call) {
    if (call.outcome() == Outcome.IN_PROGRESS || call.outcome() == Outcome.ALREADY_DONE) {
      return 0;
    }
    long endNanos = getTimeOrKillTime(call, call.returned());
    boolean endedNormally =
        call.outcome() != Outcome.NONE
            && call.outcome() != Outcome.ERROR
            && endNanos - Math.max(call.invoked(), call.ended()) < TIMEOUT_NANOS * 9 / 10;
    long lastFault =
        faults.stream()
            .filter(fault -> fault.from() < endNanos && fault.to() > call.invoked())
            .mapToLong(Fault::to)
            .max()
            .orElse(0);
    return endedNormally ? endNanos : Math.max(endNanos, lastFault) + LEASE_NANOS + TIMEOUT_NANOS;
  }

  /** Returns {@code time}, or the kill time of the call's process if {@code time} is 0. */
  private long getTimeOrKillTime(CallRecord call, long time) {
    return time != 0 ? time : killedAt.getOrDefault(call.process(), Long.MAX_VALUE / 2);
  }

  private void addFinding(Finding finding, Object... evidence) {
    findings.computeIfAbsent(finding, _ -> new ArrayList<>()).add(Arrays.toString(evidence));
  }
}

package dev.repeatlimit.bench.chaos;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One process's calls, in a mapped file, so that they outlive a {@code kill -9}. */
final class History {
  private static final int CAPACITY = 10_000_000;
  private static final int FIELD_COUNT = 7;
  private static final int HEADER_LENGTH = 2;
  private static final int CALL_COUNT_INDEX = 0;
  private static final int LOSS_COUNT_INDEX = 1;

  enum Field {
    KEY,
    INVOKED,
    STARTED,
    ENDED,
    RETURNED,
    METHOD_FAILED,
    OUTCOME
  }

  private final LongBuffer cells;

  History(Path file) {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      cells =
          channel
              .map(
                  FileChannel.MapMode.READ_WRITE,
                  0,
                  (HEADER_LENGTH + (long) CAPACITY * FIELD_COUNT) * Long.BYTES)
              .asLongBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Records the invocation of a call with {@code key}, and returns its index. */
  synchronized int beginCall(long key) {
    int callIndex = getCallCount();
    setField(callIndex, Field.KEY, key);
    recordTime(callIndex, Field.INVOKED);
    cells.put(CALL_COUNT_INDEX, callIndex + 1L);
    return callIndex;
  }

  void recordTime(int callIndex, Field field) {
    setField(callIndex, field, System.nanoTime());
  }

  void setField(int callIndex, Field field, long value) {
    cells.put(getCellIndex(callIndex, field), value);
  }

  @SuppressWarnings("EnumOrdinal")
  void endCall(int callIndex, CallRecord.Outcome outcome) {
    recordTime(callIndex, Field.RETURNED);
    setField(callIndex, Field.OUTCOME, outcome.ordinal());
  }

  synchronized void incrementReportedLossCount() {
    cells.put(LOSS_COUNT_INDEX, getReportedLossCount() + 1);
  }

  long getReportedLossCount() {
    return cells.get(LOSS_COUNT_INDEX);
  }

  int getCallCount() {
    return (int) cells.get(CALL_COUNT_INDEX);
  }

  Stream<CallRecord> readRecords(int process) {
    CallRecord.Outcome[] outcomes = CallRecord.Outcome.values();
    return IntStream.range(0, getCallCount())
        .mapToObj(callIndex ->
            new CallRecord(
                process,
                getField(callIndex, Field.KEY),
                getField(callIndex, Field.INVOKED),
                getField(callIndex, Field.STARTED),
                getField(callIndex, Field.ENDED),
                getField(callIndex, Field.RETURNED),
                getField(callIndex, Field.METHOD_FAILED) != 0,
                outcomes[(int) getField(callIndex, Field.OUTCOME)]));
  }

  private long getField(int callIndex, Field field) {
    return cells.get(getCellIndex(callIndex, field));
  }

  @SuppressWarnings("EnumOrdinal")
  private static int getCellIndex(int callIndex, Field field) {
    return HEADER_LENGTH + callIndex * FIELD_COUNT + field.ordinal();
  }
}

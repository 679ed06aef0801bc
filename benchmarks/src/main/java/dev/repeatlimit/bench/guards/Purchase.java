package dev.repeatlimit.bench.guards;

/** The argument of a guarded call. It carries the method's body, and counts its runs. */
public final class Purchase {
  private final long userId;
  private final long programId;
  private final Runnable body;
  private int runCount;

  public Purchase(long userId, long programId) {
    this(userId, programId, () -> {});
  }

  public Purchase(long userId, long programId, Runnable body) {
    this.userId = userId;
    this.programId = programId;
    this.body = body;
  }

  public long getUserId() {
    return userId;
  }

  public long getProgramId() {
    return programId;
  }

  public void run() {
    runCount++;
    body.run();
  }

  public void requireRunCount(int expected) {
    if (runCount != expected) {
      throw new AssertionError("a key ran " + runCount + " times, expected " + expected);
    }
  }

  String getKey() {
    return "createOrder:" + userId + ":" + programId;
  }
}

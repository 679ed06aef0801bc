package dev.repeatlimit.bench.chaos;

/** An injected fault, with its start and end as {@link System#nanoTime} values. */
record Fault(Kind kind, int process, long from, long to) {
  enum Kind {
    KILL_WORKER,
    FREEZE_WORKER,
    INTERRUPT_WORKER,
    PARTITION_WORKER,
    DROP_REPLIES,
    DELAY_REPLIES,
    DELAY_REQUEST,
    BREAK_CONNECTIONS,
    FREEZE_REDIS,
    RESTART_REDIS,
    FLUSH_SCRIPTS,
    EXHAUST_REDIS_MEMORY
  }

  boolean disconnects(int worker) {
    return switch (kind) {
      case FREEZE_REDIS, RESTART_REDIS -> true;
      case FREEZE_WORKER, PARTITION_WORKER -> process == worker;
      default -> false;
    };
  }

  long getOverlapNanos(long start, long end) {
    return Math.max(0, Math.min(end, to) - Math.max(start, from));
  }
}

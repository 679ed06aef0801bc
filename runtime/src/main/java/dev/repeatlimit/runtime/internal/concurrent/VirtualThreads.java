package dev.repeatlimit.runtime.internal.concurrent;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** Creates the executor on which application code continues after the store has replied. */
public final class VirtualThreads {
  private VirtualThreads() {}

  /** Returns a thread-per-task executor with the current thread's context class loader. */
  public static Executor createExecutor() {
    ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
    ThreadFactory factory =
        Thread.ofVirtual()
            .name("repeatlimit-worker")
            .inheritInheritableThreadLocals(false)
            .factory();
    return task -> {
      Thread thread = factory.newThread(task);
      thread.setContextClassLoader(classLoader);
      thread.start();
    };
  }
}

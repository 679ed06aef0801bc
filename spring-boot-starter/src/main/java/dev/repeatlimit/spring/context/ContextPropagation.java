package dev.repeatlimit.spring.context;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;

/** Copies thread-local state from the thread that creates an executor to the tasks that it runs. */
final class ContextPropagation {
  private ContextPropagation() {}

  static <T> Executor propagateThreadLocal(
      Executor executor, Supplier<@Nullable T> getter, Consumer<@Nullable T> setter) {
    T callerValue = getter.get();
    return callerValue == null
        ? executor
        : task ->
            executor.execute(() -> {
              T previousValue = getter.get();
              setter.accept(callerValue);
              try {
                task.run();
              } finally {
                setter.accept(previousValue);
              }
            });
  }

  /**
   * A decorator captures its state when it decorates, which must be now, before there is a task.
   */
  static Executor applyDecorator(Executor executor, TaskDecorator decorator) {
    Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    Runnable runNextTask = decorator.decorate(() -> tasks.remove().run());
    return task -> {
      tasks.add(task);
      executor.execute(runNextTask);
    };
  }
}

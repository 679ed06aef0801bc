package dev.repeatlimit.spring.context;

import dev.repeatlimit.runtime.IdempotencyListener;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/**
 * The application's listeners, looked up on first use, so that one may depend on a guarded bean.
 */
public final class LazyCompositeListener implements IdempotencyListener {
  private final ObjectProvider<IdempotencyListener> provider;
  private volatile @Nullable List<IdempotencyListener> listeners;

  public LazyCompositeListener(ObjectProvider<IdempotencyListener> provider) {
    this.provider = provider;
  }

  @Override
  public void onEvent(String operation, Event event) {
    List<IdempotencyListener> all = listeners;
    if (all == null) {
      all = provider.orderedStream().toList();
      listeners = all;
    }
    RuntimeException failure = null;
    for (IdempotencyListener listener : all) {
      try {
        listener.onEvent(operation, event);
      } catch (RuntimeException e) {
        failure = e; // The runtime logs it, after the other listeners were called.
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}

package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.spring.transaction.CallerTransaction;
import java.time.Duration;
import org.springframework.kafka.support.Acknowledgment;

/** Converts the indexes that a {@code forEach} method passes to those of the container's batch. */
record FilteredAcknowledgment(Acknowledgment delegate, FilteredBatch batch)
    implements Acknowledgment {
  @Override
  public void acknowledge() {
    delegate.acknowledge();
  }

  /** Also acknowledges the removed elements that follow {@code index}. */
  @Override
  public void acknowledge(int index) {
    boolean isValid = index >= 0 && index < batch.newElements().size();
    delegate.acknowledge(
        isValid ? batch.getOriginalIndex(index + 1) - 1 : batch.getOriginalIndex(index));
  }

  @Override
  public void nack(Duration sleep) {
    delegate.nack(sleep);
  }

  /** A nack fails the call, so its transaction also undoes the elements before {@code index}. */
  @Override
  public void nack(int index, Duration sleep) {
    RejectedElement rejected = batch.findRejectedBefore(index);
    int firstRedelivered = rejected == null ? batch.getOriginalIndex(index) : rejected.index();
    delegate.nack(CallerTransaction.getCurrent() == null ? firstRedelivered : 0, sleep);
  }

  @Override
  public boolean isOutOfOrderCommit() {
    return delegate.isOutOfOrderCommit();
  }
}

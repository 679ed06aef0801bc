package dev.repeatlimit.spring.messaging;

import dev.repeatlimit.runtime.IdempotencyException;

/** A permanently rejected element of a batch, with its {@code index} in the caller's batch. */
record RejectedElement(int index, IdempotencyException rejection) {}

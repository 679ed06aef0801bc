package dev.repeatlimit.runtime.wrapper;

/** Marks a generated class. */
public interface IdempotentWrapper {}

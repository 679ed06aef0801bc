package dev.repeatlimit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/**
 * Makes a method safe to call twice. The processor generates a class named after the enclosing
 * type, such as {@code OrderServiceIdempotent}, which runs the method once for each key.
 *
 * <pre>{@code
 * @RepeatExecuteLimit(name = "createOrder", keys = "#order.token", durationTime = 60)
 * Receipt create(Order order);
 * }</pre>
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface RepeatExecuteLimit {
  /** The default value of {@link #message}. */
  String DEFAULT_MESSAGE = "This request was already submitted.";

  /**
   * The name of the operation. Methods with the same name share their keys. The default is derived
   * from the type and the method, so it changes when they are renamed.
   */
  String name() default "";

  /** Key paths, such as {@code "#order.userId"}. {@code {}} is one key for the whole operation. */
  String[] keys();

  /** How long a completion record lives. 0 guards a key only while its call runs. */
  long durationTime() default 0;

  /** The unit of {@link #durationTime}. */
  TimeUnit timeUnit() default TimeUnit.SECONDS;

  /** The message of a rejection. */
  String message() default DEFAULT_MESSAGE;

  /** The answer to a duplicate of a successful call. */
  OnDuplicate onDuplicate() default OnDuplicate.REJECT;

  /** How long a duplicate waits for a running call before it is rejected. */
  long waitMillis() default 0;

  /**
   * Key paths whose values must be equal when a key is used again. If omitted, {@link
   * OnDuplicate#REPLAY} compares all arguments; an explicit {@code {}} compares nothing.
   */
  String[] fingerprint() default {};

  /**
   * A condition on the result, such as {@code "#result.code == 200"}. If it is false, the key is
   * released. By default every result is a success, except an HTTP response with an error status.
   */
  String successWhen() default "";

  /** Whether an exception or a crash releases or blocks the key. */
  OnFailure onFailure() default OnFailure.RELEASE;

  /**
   * Exceptions that release the key, whatever {@link #onFailure} is. The closest superclass
   * applies.
   */
  Class<? extends Throwable>[] releaseOn() default {};

  /**
   * Exceptions that block the key, whatever {@link #onFailure} is. The closest superclass applies.
   */
  Class<? extends Throwable>[] blockOn() default {};

  /**
   * A {@code List}, {@code Collection} or array parameter, such as {@code "#messages"}, whose
   * elements are guarded separately. {@link #keys} and {@link #fingerprint} then start from {@code
   * #element}, and the method receives only the new elements.
   */
  String forEach() default "";
}

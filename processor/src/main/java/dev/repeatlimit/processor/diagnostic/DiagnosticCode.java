package dev.repeatlimit.processor.diagnostic;

import java.util.Locale;

/** The catalogue of diagnostics. Each message states the cause, and then the fix. */
public enum DiagnosticCode {
  // Key paths.
  SYNTAX("expected %s at position %s. %s"),
  UNKNOWN_PARAMETER("%s has no parameter '%s'. %s"),
  NO_PARAMETER_NAMES(
      "the parameter names of %s are not in its class file. Compile it with -parameters, or write #p0, #p1 and so on"),
  UNKNOWN_TYPE(
      "there is no type %s that is accessible from the generated class. Write its qualified name"),
  UNKNOWN_PROPERTY("%s has no property '%s'. %s"),
  UNKNOWN_METHOD("%s has no method '%s()' with no arguments and a result. %s"),
  INACCESSIBLE(
      "%s is not accessible from the package of the generated class. Make it public, or add a getter"),
  UNSTABLE_METHOD(
      "%s does not tell values apart in every process. Use the value itself, or its properties"),
  BAD_INDEX(
      "%s cannot be indexed with [%s]. Lists and arrays take a number, and maps a key of their key type"),
  UNSTABLE_TYPE(
      "%s is %s, which has no stable form. Name the properties that identify the call, or declare a record or a value type"),
  UNREADABLE_FIELD(
      "%s has a field '%s' that the key cannot read. Add a getter with no checked exception, make it transient, or name the properties that identify the call"),
  TRANSIENT_PROPERTY(
      "%s has a transient field '%s' with a getter, which the key would omit. Name the properties that identify the call, or omit it on purpose with @SuppressWarnings(\"%s\") on the guarded method"),
  CONTAINER_WITH_FIELD(
      "%s is a collection or map with a field '%s' of its own, which the key would omit. Name the properties that identify the call, or make the field transient"),
  SCHEDULED_PUBLISHER(
      "Spring calls a @Scheduled method that returns %s only once, so its key would never change. Move the guard to a method of another bean, and call that in Mono.defer"),
  CONCATENATED_OBJECT("+ joins simple values, but %s is %s. Make it a key of its own"),
  UNSTABLE_FINGERPRINT(
      "REPLAY compares all arguments, but %s. State fingerprint = {...} with the paths to compare, or {} for none"),

  // Attributes.
  BAD_TIME("%s must be between 0 and 100 years"),
  NEEDS_DURATION("%s has no effect unless a key is remembered. Set durationTime above 0"),
  LISTENER_NEEDS_DURATION(
      "a %s method must state its durationTime, since 0 runs every redelivery again"),
  ASYNC_LISTENER(
      "a %s method that returns %s cannot wait for a locked key, so its message could be lost. Wait for the work in the method, and return its result or nothing"),
  PRIMITIVE_LISTENER(
      "a %s method that returns %s has no way to send no reply for a duplicate. Return a reference type or nothing"),
  SUSPEND_FUNCTION(
      "a suspend function returns before its work is done. Guard a function that returns Mono or CompletableFuture, and await that"),
  CONFLICTING_RULES("%s is in both releaseOn and blockOn. Remove it from one"),
  BAD_BATCH("%s"),
  SKIP_WITH_RESULT("SKIP has nothing to return for %s. Use REPLAY or REJECT"),
  NOT_REPLAYABLE("REPLAY cannot restore %s: %s"),
  NO_RESULT(
      "successWhen needs a single result, which %s does not give. Remove it, and throw to fail"),
  BAD_COMPARISON(
      "%s cannot be %s. Write a condition such as #result.success or #result.code == 200"),
  SEVERAL_BOUNDS(
      "successWhen cannot read %s, whose type variable has several bounds. Give it one bound"),
  UNKNOWN_CONSTANT("%s has no constant '%s'. %s"),
  LAZY_RESULT(
      "%s may end after the method has returned, and its completion cannot be observed. Return CompletableFuture, CompletionStage, Mono, Flux or a finished value"),
  ASYNC_VOID(
      "a void @Async method returns before its work is done, so a failure would count as a success. Return CompletableFuture<Void>"),
  CONFLICT(
      "%s is inherited from %s and %s with different @RepeatExecuteLimit values. Override it here with the annotation that applies"),

  // Types and members that a wrapper cannot guard or forward.
  BAD_MODIFIER("a %1$s method cannot be guarded. Remove '%1$s'"),
  BAD_TYPE("%s is %s, so no wrapper can extend it. %s"),
  NO_CONSTRUCTOR(
      "%s has only private constructors, so no wrapper can extend it. Make one package-private"),
  FINAL_METHOD(
      "the final method %s would run on the wrapper, whose fields are uninitialized. Remove 'final', or guard an interface instead"),
  PUBLIC_FIELD(
      "the public field %s would be empty on the wrapper. Make it private, and add a getter"),
  CANNOT_FORWARD("the wrapper cannot forward %s, which %s. Make it public"),
  NO_GUARDED_METHOD(
      "%s has no @RepeatExecuteLimit method, of its own or inherited. Annotate one, or remove @GenerateIdempotent"),
  LOCAL_CLASS(
      "a method of a local or anonymous class cannot be guarded. Move it to a named class or an interface"),
  UNWIRED_BEAN(
      "%s is a @%s bean, so its container would inject it without the guard. Remove that annotation, and return the generated class from a producer method, as in docs/recipes.md#quarkus-and-micronaut. If another module does that, add @SuppressWarnings(\"%s\")"),
  SELF_INVOCATION(
      "this call to %s does not pass through the guard. Call it on the generated class, or mark it as intended with @SuppressWarnings(\"%s\")"),
  THIS_ESCAPES(
      "'this' is passed on as %s, whose guarded methods could then be called without the guard. Pass the generated class, or mark it as intended with @SuppressWarnings(\"%s\")"),
  CALLED_BY_SUPERCLASS(
      "%s is called by %s itself, which does not pass through the guard. Guard the public method that calls it, or mark it as intended with @SuppressWarnings(\"%s\")"),
  UNCHECKED_DEFAULT_METHOD(
      "the body of the default method %s cannot be checked, and a call in it to a guarded method would bypass the guard. If it makes none, add @SuppressWarnings(\"%s\")"),

  // The build.
  NO_RUNTIME(
      "generated classes need the runtime. Add the dependency dev.repeatlimit:repeatlimit-runtime"),
  UNRESOLVED("%s is not resolved. Fix that error, or check the processor that should generate it"),
  CANNOT_WRITE("%s cannot be written: %s. Rename the type that has this name");

  private final String template;

  DiagnosticCode(String template) {
    this.template = template;
  }

  @SuppressWarnings("AnnotateFormatMethod")
  public String format(Object... arguments) {
    return String.format(Locale.ROOT, template, arguments);
  }

  boolean isWarning() {
    return this == UNCHECKED_DEFAULT_METHOD;
  }
}

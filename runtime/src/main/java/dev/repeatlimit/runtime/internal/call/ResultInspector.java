package dev.repeatlimit.runtime.internal.call;

import java.util.Arrays;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Determines what a returned value states about the method's work. */
final class ResultInspector {
  /** The types that the processor rejects where a declaration shows them. Most are optional. */
  private static final Pattern DEFERRED_TYPE =
      Pattern.compile(
          "java\\.util\\.concurrent\\.(Future|CompletionStage|Callable|Flow\\$Publisher)|java\\.util\\.stream\\.BaseStream"
              + "|org\\.reactivestreams\\.Publisher|io\\.reactivex\\..*Source|io\\.smallrye\\.mutiny\\.Uni|io\\.vertx\\.core\\.Future"
              + "|scala\\.concurrent\\.Future|kotlinx\\.coroutines\\.(Job|flow\\.Flow)|kotlin\\.coroutines\\.intrinsics\\.CoroutineSingletons"
              + "|org\\.springframework\\.web\\..*\\.(DeferredResult|WebAsyncTask|ResponseBodyEmitter|StreamingResponseBody)");

  private static final ClassValue<Boolean> IS_DEFERRED =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return DEFERRED_TYPE.matcher(type.getName()).matches()
              || Stream.concat(
                      Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                  .anyMatch(this::get);
        }
      };

  private static final @Nullable ResultClassifier CLASSIFIER =
      ServiceLoader.load(ResultClassifier.class, ResultClassifier.class.getClassLoader())
          .findFirst()
          .orElse(null);

  private ResultInspector() {}

  /** Returns the value in {@code result} whose work may not have happened yet, or null. */
  static @Nullable Object findDeferredWork(@Nullable Object result) {
    Object body = result == null || CLASSIFIER == null ? result : CLASSIFIER.getBody(result);
    return body != null && IS_DEFERRED.get(body.getClass()) ? body : null;
  }

  /** Returns the outcome of {@code result} for an operation without {@code successWhen}. */
  static MethodOutcome classify(@Nullable Object result) {
    MethodOutcome outcome =
        result == null || CLASSIFIER == null ? null : CLASSIFIER.classify(result);
    return outcome == null ? MethodOutcome.SUCCEEDED : outcome;
  }
}

package dev.repeatlimit.processor.model;

import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.regex.Pattern;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** How a method signals its completion. */
public enum ReturnKind {
  BLOCKING,
  FUTURE,
  MONO,
  FLUX;

  public static final String RESPONSE_ENTITY = "org.springframework.http.ResponseEntity";

  private static final Pattern LAZY_TYPES =
      Pattern.compile(
          "java\\.util\\.concurrent\\.(Future|CompletionStage|Callable|Flow\\.Publisher)|java\\.util\\.stream\\.BaseStream"
              + "|org\\.reactivestreams\\.Publisher|io\\.reactivex\\..*Source|io\\.smallrye\\.mutiny\\.Uni|io\\.vertx\\.core\\.Future"
              + "|scala\\.concurrent\\.Future|kotlinx\\.coroutines\\.(Job|flow\\.Flow)"
              + "|org\\.springframework\\.web\\..*\\.(DeferredResult|WebAsyncTask|ResponseBodyEmitter|StreamingResponseBody)");

  public static ReturnKind of(TypeMirror returnType) {
    return switch (Mirrors.getQualifiedName(returnType)) {
      case "java.util.concurrent.CompletableFuture", "java.util.concurrent.CompletionStage" ->
          FUTURE;
      case "reactor.core.publisher.Mono" -> MONO;
      case "reactor.core.publisher.Flux" -> FLUX;
      default -> BLOCKING;
    };
  }

  /** Returns the type of the value that {@code returnType} completes with. */
  public TypeMirror getResultType(TypeMirror returnType, Mirrors mirrors) {
    return this == BLOCKING
        ? returnType
        : mirrors.getTypeArgument(returnType, Mirrors.getQualifiedName(returnType), 0);
  }

  /** Returns whether {@code result} represents a computation that may be incomplete. */
  public static boolean isLazy(TypeMirror result, Mirrors mirrors) {
    for (TypeMirror bound : mirrors.getBounds(result)) {
      if (Mirrors.getQualifiedName(bound).equals(RESPONSE_ENTITY)) {
        return isLazy(mirrors.getTypeArgument(bound, RESPONSE_ENTITY, 0), mirrors);
      } else if (bound.getKind() == TypeKind.DECLARED
          && mirrors.getHierarchy(Mirrors.asTypeElement(bound)).stream()
              .anyMatch(owner -> LAZY_TYPES.matcher(owner.getQualifiedName()).matches())) {
        return true;
      }
    }
    return false;
  }
}

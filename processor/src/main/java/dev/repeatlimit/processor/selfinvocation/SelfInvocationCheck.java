package dev.repeatlimit.processor.selfinvocation;

import com.palantir.javapoet.ClassName;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import dev.repeatlimit.processor.mirror.MethodHierarchy;
import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import javax.annotation.processing.ProcessingEnvironment;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import org.jspecify.annotations.Nullable;

/**
 * Scans javac's method bodies for self-invocations. Bodies are attributed only after annotation
 * processing, so this listens for that event and identifies methods by name.
 */
public final class SelfInvocationCheck implements TaskListener {
  private final ProcessingEnvironment environment;
  private final Trees trees;

  /** For each class, the methods that are guarded in it or in a subclass, as it declares them. */
  private final Map<String, Set<String>> guardedMethods = new HashMap<>();

  private final Set<String> topLevelTypes = new LinkedHashSet<>();
  private @Nullable Mirrors mirrors;

  private SelfInvocationCheck(ProcessingEnvironment environment) {
    this.environment = environment;
    this.trees = Trees.instance(environment);
  }

  public static SelfInvocationCheck install(ProcessingEnvironment javac) {
    SelfInvocationCheck check = new SelfInvocationCheck(javac);
    JavacTask.instance(javac).addTaskListener(check);
    return check;
  }

  public void registerType(TypeElement type, MethodHierarchy hierarchy, Mirrors mirrors) {
    Set<String> ids = getGuardedMethodIds(hierarchy, mirrors);
    for (TypeElement owner : mirrors.getHierarchy(type)) {
      // Default methods of an interface without guarded methods run on the wrapper.
      if (owner.equals(type) || owner.getKind().isClass()) {
        if (!Mirrors.isJdkType(owner)) {
          guardedMethods
              .computeIfAbsent(owner.getQualifiedName().toString(), _ -> new HashSet<>())
              .addAll(ids);
        }
      }
    }
    topLevelTypes.add(ClassName.get(type).topLevelClassName().canonicalName());
  }

  private static Set<String> getGuardedMethodIds(MethodHierarchy hierarchy, Mirrors mirrors) {
    return hierarchy.methods.stream()
        .filter(MethodHierarchy.Member::isGuarded)
        .flatMap(member -> member.declarations().stream())
        .map(method -> SelfInvocationScanner.getMethodId(method, mirrors))
        .collect(Collectors.toSet());
  }

  @Override
  public void finished(TaskEvent event) {
    if (event.getKind() == TaskEvent.Kind.ANALYZE && event.getTypeElement() != null) {
      scan(event.getTypeElement());
    }
  }

  /** Scans now, because after an error javac stops before it attributes method bodies. */
  public void scanRegisteredTypes() {
    topLevelTypes.stream()
        .map(environment.getElementUtils()::getTypeElement)
        .filter(Objects::nonNull)
        .forEach(this::scan);
  }

  private void scan(TypeElement type) {
    if (mirrors == null) {
      mirrors = new Mirrors(environment);
    }
    Mirrors currentMirrors = mirrors;
    TreePath path = trees.getPath(type);
    if (path != null) {
      new SelfInvocationScanner(
              trees, currentMirrors, each -> findGuardedMethodIds(each, currentMirrors))
          .scan(path, null);
    }
  }

  private Set<String> findGuardedMethodIds(TypeElement type, Mirrors currentMirrors) {
    if (type.getNestingKind() == NestingKind.LOCAL
        || type.getNestingKind() == NestingKind.ANONYMOUS
        || type.getQualifiedName().isEmpty()) {
      return currentMirrors.isGuarded(type)
          ? getGuardedMethodIds(new MethodHierarchy(type, currentMirrors), currentMirrors)
          : Set.of();
    }
    return guardedMethods.getOrDefault(type.getQualifiedName().toString(), Set.of());
  }
}

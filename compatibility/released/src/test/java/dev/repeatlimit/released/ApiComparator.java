package dev.repeatlimit.released;

import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.ReleasedBuild;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiHasAccessModifier;
import japicmp.model.JApiParameter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the frozen public API of the released annotations and runtime with another build. */
final class ApiComparator {
  /**
   * The public names that may change, as {@code Class} or {@code Class#member(ParameterTypes)},
   * without packages. Every other public name of the released jar is frozen.
   */
  private static final Pattern FREE_NAMES =
      Pattern.compile(
          String.join(
              "|",
              "(IdempotentWrapper|PropertyReader|ResultType|Work|ReactiveCallerContext)(#.*)?",
              "Operation(#prepare\\(|\\$Prepared).*",
              "OperationBuilder#(outsideCallersTransaction\\(\\)|replay\\(ResultType\\))",
              "Call#(?!(failed|returned)\\().*",
              "KeyWriter#(?!(part|add|require)\\().*",
              "(Store|CallerContext)[#$].*",
              "(InMemory|Jdbc|Redisson)Store#(claim|replace|remove|read|poll|enlist|isRemote)\\(.*"));

  /**
   * japicmp reports any change of a generic signature. This one keeps the erasure, and {@code
   * ReleasedApiTest} compiles the released uses of the method.
   */
  private static final Pattern COMPATIBLE_CHANGES =
      Pattern.compile("OperationBuilder#build\\(\\): \\w*GENERIC\\w*");

  private ApiComparator() {}

  /** Returns each source or binary incompatibility in {@code jars} as "name: CHANGE_TYPE". */
  static List<String> findIncompatibilities(List<Path> jars) {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    options.setOldClassPath(ReleasedBuild.getClassPath().stream().map(Path::toString).toList());
    options.setNewClassPath(
        Stream.concat(jars.stream(), ChildProcess.getClassPath().stream())
            .map(Path::toString)
            .toList());
    return new JarArchiveComparator(options)
        .compare(toArchives(List.of(ReleasedBuild.getJar())), toArchives(jars)).stream()
            .filter(ApiComparator::isReleasedApi)
            .flatMap(type -> listIncompatibilities(type).stream())
            .filter(COMPATIBLE_CHANGES.asMatchPredicate().negate())
            .toList();
  }

  private static boolean isReleasedApi(JApiHasAccessModifier element) {
    return element
        .getAccessModifier()
        .getOldModifier()
        .filter(access -> access == AccessModifier.PUBLIC || access == AccessModifier.PROTECTED)
        .isPresent();
  }

  private static List<JApiCmpArchive> toArchives(List<Path> jars) {
    return jars.stream().map(jar -> new JApiCmpArchive(jar.toFile(), "0.1.0")).toList();
  }

  private static List<String> listIncompatibilities(JApiClass type) {
    String className = removePackage(type.getFullyQualifiedName());
    List<String> changes = new ArrayList<>();
    addChanges(className, type, changes);
    addChanges(className, type.getSuperclass(), changes);
    type.getInterfaces().forEach(supertype -> addChanges(className, supertype, changes));
    type.getFields().stream()
        .filter(ApiComparator::isReleasedApi)
        .forEach(field -> addChanges(className + "#" + field.getName(), field, changes));
    Stream.<JApiBehavior>concat(type.getConstructors().stream(), type.getMethods().stream())
        .filter(member -> member.getChangeStatus() == JApiChangeStatus.NEW || isReleasedApi(member))
        .forEach(member -> addChanges(className + "#" + formatSignature(member), member, changes));
    return changes;
  }

  private static void addChanges(String name, JApiCompatibility element, List<String> changes) {
    if (!FREE_NAMES.matcher(name).matches()) {
      element.getCompatibilityChanges().stream()
          .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
          .forEach(change -> changes.add(name + ": " + change.getType()));
    }
  }

  private static String formatSignature(JApiBehavior member) {
    return removePackage(member.getName())
        + member.getParameters().stream()
            .map(JApiParameter::getType)
            .map(ApiComparator::removePackage)
            .collect(Collectors.joining(",", "(", ")"));
  }

  private static String removePackage(String name) {
    return name.substring(name.lastIndexOf('.') + 1);
  }
}

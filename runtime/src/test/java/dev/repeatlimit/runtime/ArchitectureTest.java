package dev.repeatlimit.runtime;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "dev.repeatlimit.runtime";
  private static final Set<String> FACADES =
      Set.of(
          "Idempotency",
          "OperationBuilder",
          "Operation",
          "Call",
          "BatchCall",
          "Key",
          "KeyWriter",
          "ClaimRequests",
          "CurrentCall");
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(ROOT);

  private static String getTopLevelName(JavaClass type) {
    return type.getName().replaceAll("\\$.*", "");
  }

  /** The root package holds two layers: the facades, and the contracts that the internals use. */
  private static String getLayer(JavaClass type) {
    return !type.getPackageName().equals(ROOT)
        ? type.getPackageName().substring(ROOT.length() + 1)
        : FACADES.contains(getTopLevelName(type).substring(ROOT.length() + 1))
            ? "facades"
            : "contracts";
  }

  private static SliceAssignment assignSlices(Function<JavaClass, String> getSliceName) {
    return new SliceAssignment() {
      @Override
      public SliceIdentifier getIdentifierOf(JavaClass type) {
        return type.getPackageName().startsWith(ROOT) && !type.isArray()
            ? SliceIdentifier.of(getSliceName.apply(type))
            : SliceIdentifier.ignore();
      }

      @Override
      public String getDescription() {
        return "runtime classes";
      }
    };
  }

  @Test
  void classesAndPackages_haveNoCycle() {
    slices()
        .assignedFrom(assignSlices(ArchitectureTest::getTopLevelName))
        .should()
        .beFreeOfCycles()
        .check(CLASSES);
    slices()
        .assignedFrom(assignSlices(ArchitectureTest::getLayer))
        .should()
        .beFreeOfCycles()
        .check(CLASSES);
  }

  @Test
  void packages_haveAtMost27Classes() {
    assertThat(
            CLASSES.stream()
                .filter(
                    type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()))
                .values())
        .allMatch(count -> count <= 27);
  }

  @Test
  void core_dependsOnNoAdapterOrOptionalLibrary() {
    noClasses()
        .that()
        .resideInAnyPackage(
            ROOT,
            "..internal.call",
            "..internal.lease",
            "..internal.record",
            "..internal.key",
            "..internal.concurrent")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "..redis..",
            "..jdbc..",
            "..memory..",
            "..batch..",
            "..micrometer..",
            "org.redisson..",
            "..reactor..",
            "..jackson..",
            "java.sql")
        .check(CLASSES);
  }

  @Test
  void adapters_doNotDependOnEachOther() {
    List<String> adapters = List.of("redis", "jdbc", "memory", "micrometer", "reactor", "jackson");
    for (String adapter : adapters) {
      String[] otherPackages =
          adapters.stream()
              .filter(other -> !other.equals(adapter))
              .map(other -> ROOT + ".." + other)
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(ROOT + ".." + adapter)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(otherPackages)
          .check(CLASSES);
    }
  }

  @Test
  void reflection_isNotUsedForKeys() {
    assertThat(
            CLASSES.stream()
                .filter(type -> !type.getPackageName().endsWith(".jackson"))
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(ArchitectureTest::isReflection)
                .map(access -> getTopLevelName(access.getOriginOwner()).replaceAll(".*\\.", "")))
        .containsOnly("ResultType", "WrapperSupport", "ResultInspector", "FailurePolicy");
  }

  private static boolean isReflection(JavaAccess<?> access) {
    return resideInAPackage("java.lang.reflect")
            .or(resideInAPackage("java.lang.invoke"))
            .test(access.getTargetOwner())
        || (access.getTargetOwner().isEquivalentTo(Class.class)
            && !access
                .getName()
                .matches("getName|getSimpleName|getResourceAsStream|isInstance|cast"));
  }
}

package dev.repeatlimit.processor;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "dev.repeatlimit.processor";
  private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

  @Test
  void packages_allDependencies_pointToLowerLayers() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("root")
        .definedBy(ROOT)
        .layer("selfinvocation")
        .definedBy(ROOT + ".selfinvocation")
        .layer("writer")
        .definedBy(ROOT + ".writer")
        .layer("reader")
        .definedBy(ROOT + ".reader")
        .layer("model")
        .definedBy(ROOT + ".model")
        .layer("expression")
        .definedBy(ROOT + ".expression")
        .layer("diagnostic")
        .definedBy(ROOT + ".diagnostic")
        .layer("mirror")
        .definedBy(ROOT + ".mirror")
        .whereLayer("root")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("reader")
        .mayOnlyBeAccessedByLayers("root")
        .whereLayer("writer")
        .mayOnlyBeAccessedByLayers("root")
        .whereLayer("selfinvocation")
        .mayOnlyBeAccessedByLayers("root")
        .whereLayer("model")
        .mayOnlyAccessLayers("expression", "diagnostic", "mirror")
        .whereLayer("expression")
        .mayOnlyAccessLayers("diagnostic", "mirror")
        .whereLayer("diagnostic")
        .mayOnlyAccessLayers("mirror")
        .whereLayer("mirror")
        .mayNotAccessAnyLayer()
        .check(CLASSES);
  }

  @Test
  void topLevelClasses_allDependencies_formNoCycle() {
    slices().assignedFrom(new TopLevelClassAssignment()).should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void packages_all_areNullMarked() {
    assertThat(CLASSES.stream().map(JavaClass::getPackage).distinct())
        .isNotEmpty()
        .allMatch(javaPackage -> javaPackage.isAnnotatedWith(NullMarked.class));
  }

  /** Assigns each class to the slice of its top-level class. */
  private static final class TopLevelClassAssignment implements SliceAssignment {
    @Override
    public SliceIdentifier getIdentifierOf(JavaClass type) {
      return type.getName().startsWith(ROOT)
          ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
          : SliceIdentifier.ignore();
    }

    @Override
    public String getDescription() {
      return "top-level classes";
    }
  }
}

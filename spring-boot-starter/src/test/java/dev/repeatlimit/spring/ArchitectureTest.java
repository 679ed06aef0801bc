package dev.repeatlimit.spring;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Imports by location, because the tests are in the same packages. */
  @Test
  void packages_haveNoCycle() {
    slices()
        .matching("dev.repeatlimit.(**)")
        .should()
        .beFreeOfCycles()
        .check(
            new ClassFileImporter()
                .importUrl(
                    RepeatLimitAutoConfiguration.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()));
  }
}

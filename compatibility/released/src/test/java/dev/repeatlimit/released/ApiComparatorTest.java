package dev.repeatlimit.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.repeatlimit.testing.ReleasedBuild;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.CtNewMethod;
import javassist.Modifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applies known changes to a copy of the released jar, and checks which of them are reported. */
class ApiComparatorTest {
  private final ClassPool pool = new ClassPool(true);
  private Path jar;

  @BeforeEach
  void copyReleasedJar(@TempDir Path directory) throws Exception {
    jar = Files.copy(ReleasedBuild.getJar(), directory.resolve("modified.jar"));
    pool.insertClassPath(ReleasedBuild.getJar().toString());
  }

  @Test
  void frozenMethod_renamed_isReported() throws Exception {
    CtClass type = loadClass("Call");
    type.getDeclaredMethod("failed").setName("fail");

    assertThat(compareWith(type)).containsExactly("Call#failed(): METHOD_REMOVED");
  }

  @Test
  void frozenClass_madePackagePrivate_isReported() throws Exception {
    CtClass type = loadClass("AlreadyDoneException");
    type.setModifiers(Modifier.setPackage(type.getModifiers()));

    assertThat(compareWith(type)).anyMatch(change -> change.startsWith("AlreadyDoneException: "));
  }

  @Test
  void frozenClass_removed_isReported() throws Exception {
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      Files.delete(files.getPath("dev/repeatlimit/runtime/memory/InMemoryStore.class"));
    }

    assertThat(compareWith()).contains("InMemoryStore: CLASS_REMOVED");
  }

  @Test
  void frozenInterface_newAbstractMethod_isReportedAsSourceIncompatible() throws Exception {
    CtClass type = loadClass("IdempotencyListener");
    type.addMethod(CtNewMethod.abstractMethod(CtClass.voidType, "onClose", null, null, type));

    assertThat(compareWith(type))
        .contains("IdempotencyListener#onClose(): METHOD_ADDED_TO_INTERFACE");
  }

  @Test
  void freeNames_renamedOrRemoved_areNotReported() throws Exception {
    CtClass context = loadClass("CallerContext");
    context.getDeclaredMethod("carryOver").setName("propagateContext");
    CtClass builder = loadClass("OperationBuilder");
    builder.removeMethod(
        builder.getDeclaredMethod("replay", new CtClass[] {loadClass("ResultType")}));
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      Files.delete(files.getPath("dev/repeatlimit/runtime/IdempotentWrapper.class"));
    }

    assertThat(compareWith(context, builder)).isEmpty();
  }

  @Test
  void exception_newIntermediateSuperclass_isNotReported() throws Exception {
    CtClass parent =
        pool.makeClass(
            "dev.repeatlimit.runtime.ParentException", pool.get("java.lang.RuntimeException"));
    CtClass type = loadClass("InvalidKeyException");
    type.setSuperclass(parent);

    assertThat(compareWith(parent, type)).isEmpty();
  }

  @Test
  void build_madeGeneric_isNotReported() throws Exception {
    CtClass type = loadClass("OperationBuilder");
    CtMethod build = type.getDeclaredMethod("build");
    build.setGenericSignature("<T:TR;>()Ldev/repeatlimit/runtime/Operation<TT;>;");

    assertThat(compareWith(type)).isEmpty();
  }

  private CtClass loadClass(String simpleName) throws Exception {
    return pool.get("dev.repeatlimit.runtime." + simpleName);
  }

  private List<String> compareWith(CtClass... modifiedClasses) throws Exception {
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      for (CtClass type : modifiedClasses) {
        Files.write(files.getPath(type.getName().replace('.', '/') + ".class"), type.toBytecode());
      }
    }
    return ApiComparator.findIncompatibilities(List.of(jar));
  }
}

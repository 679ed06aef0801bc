package dev.repeatlimit.processor.writer;

import com.palantir.javapoet.ClassName;
import com.palantir.javapoet.CodeBlock;
import com.palantir.javapoet.MethodSpec;
import dev.repeatlimit.processor.mirror.RuntimeNames;
import dev.repeatlimit.processor.model.WrapperModel;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;

/** Writes the method that lists the properties of the records and beans in a wrapper's keys. */
final class PropertyReaderWriter {
  private PropertyReaderWriter() {}

  static MethodSpec write(String name, List<WrapperModel.KeyObject> objects, TypeNames typeNames) {
    MethodSpec.Builder method =
        MethodSpec.methodBuilder(name)
            .addJavadoc(
                "Adds the properties of {@code value}. Returns false for a subclass, which may add state.\n")
            .addModifiers(Modifier.PRIVATE, Modifier.STATIC)
            .returns(boolean.class)
            .addParameter(Object.class, "value")
            .addParameter(RuntimeNames.PROPERTY_SINK, "properties");
    for (WrapperModel.KeyObject object : objects) {
      SortedMap<String, CodeBlock> properties = new TreeMap<>();
      object
          .properties()
          .forEach((property, accessor) -> {
            typeNames.recordUse(accessor);
            properties.put(
                property,
                CodeBlock.of(
                    "it.$L$L",
                    accessor.getSimpleName(),
                    accessor instanceof ExecutableElement ? "()" : ""));
          });
      // An enum constant with a body has a class of its own.
      method.beginControlFlow(
          object.type().getKind() == ElementKind.ENUM
              ? "if (value instanceof $T)"
              : "if (value.getClass() == $T.class)",
          typeNames.getClassName(object.type()));
      if (!properties.isEmpty()) {
        method.addCode("var it = ($T) value;\n", typeNames.getWildcardTypeName(object.type()));
      }
      if (object.isVariant()) {
        properties.put(
            "@type",
            CodeBlock.of("$S", String.join(".", ClassName.get(object.type()).simpleNames())));
      }
      properties.forEach(
          (property, value) -> method.addCode("properties.add($S, $L);\n", property, value));
      method.addCode("return true;\n").endControlFlow();
    }
    return method.addCode("return false;\n").build();
  }
}

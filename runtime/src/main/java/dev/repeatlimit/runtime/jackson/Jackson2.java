package dev.repeatlimit.runtime.jackson;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleAbstractTypeResolver;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Binds fields with Jackson 2, without loss of precision. It writes the same JSON as Jackson 3. */
final class Jackson2 implements JsonBinding.Factory {
  private final JsonMapper annotatedMapper = createMapper(new JacksonAnnotationIntrospector());
  private final JsonMapper plainMapper = createMapper(new PlainIntrospector());

  private static JsonMapper createMapper(JacksonAnnotationIntrospector introspector) {
    return JsonMapper.builder()
        .annotationIntrospector(introspector)
        .findAndAddModules()
        .addModule(createOrderModule())
        .polymorphicTypeValidator(BasicPolymorphicTypeValidator.builder().build())
        .visibility(PropertyAccessor.FIELD, Visibility.ANY)
        .visibility(PropertyAccessor.GETTER, Visibility.NONE)
        .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
        .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
        .disable(
            SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
            SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
            SerializationFeature.FAIL_ON_EMPTY_BEANS)
        .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
        .build();
  }

  /** Keeps the iteration order of sets and maps, even of those that are declared as hash tables. */
  private static SimpleModule createOrderModule() {
    SimpleModule module = new SimpleModule();
    module.setAbstractTypes(
        new SimpleAbstractTypeResolver() {
          @Override
          public @Nullable JavaType findTypeMapping(DeserializationConfig config, JavaType type) {
            return type.hasRawClass(Set.class) || type.hasRawClass(HashSet.class)
                ? config.getTypeFactory().constructSpecializedType(type, LinkedHashSet.class)
                : type.hasRawClass(HashMap.class)
                    ? config.getTypeFactory().constructSpecializedType(type, LinkedHashMap.class)
                    : null;
          }
        });
    return module;
  }

  @Override
  public JsonBinding create(Type type, boolean ignoresPresentation) {
    JsonMapper mapper = ignoresPresentation ? plainMapper : annotatedMapper;
    ObjectWriter writer = mapper.writerFor(mapper.constructType(type));
    ObjectReader reader = mapper.readerFor(mapper.constructType(type));
    return new JsonBinding() {
      @Override
      public void write(Object result, OutputStream output) throws IOException {
        writer.writeValue(output, result);
      }

      @Override
      public Object read(byte[] bytes, int offset) throws IOException {
        return reader.readValue(bytes, offset, bytes.length - offset);
      }
    };
  }

  private static final class PlainIntrospector extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    @Override
    protected <A extends Annotation> @Nullable A _findAnnotation(
        Annotated annotated, Class<A> type) {
      A annotation = super._findAnnotation(annotated, type);
      return PresentationAnnotations.isPresentation(annotation, annotated.getAnnotated())
          ? null
          : annotation;
    }

    @Override
    public JsonProperty.@Nullable Access findPropertyAccess(Annotated annotated) {
      return PresentationAnnotations.ignoreReadOnly(super.findPropertyAccess(annotated));
    }
  }
}

package dev.repeatlimit.runtime.jackson;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.OutputStream;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleAbstractTypeResolver;
import tools.jackson.databind.module.SimpleModule;

/** Binds fields with Jackson 3, without loss of precision. It writes the same JSON as Jackson 2. */
final class Jackson3 implements JsonBinding.Factory {
  private final JsonMapper annotatedMapper = createMapper(new JacksonAnnotationIntrospector());
  private final JsonMapper plainMapper = createMapper(new PlainIntrospector());

  private static JsonMapper createMapper(JacksonAnnotationIntrospector introspector) {
    return JsonMapper.builder()
        .annotationIntrospector(introspector)
        .findAndAddModules()
        .addModule(createOrderModule())
        // A validator with no rules allows no class name.
        .polymorphicTypeValidator(BasicPolymorphicTypeValidator.builder().build())
        .changeDefaultVisibility(visibility ->
            visibility
                .withFieldVisibility(Visibility.ANY)
                .withGetterVisibility(Visibility.NONE)
                .withIsGetterVisibility(Visibility.NONE))
        .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
        .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
        .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
        .disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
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
      public void write(Object result, OutputStream output) {
        writer.writeValue(output, result);
      }

      @Override
      public Object read(byte[] bytes, int offset) {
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
    public JsonProperty.@Nullable Access findPropertyAccess(
        MapperConfig<?> config, Annotated annotated) {
      return PresentationAnnotations.ignoreReadOnly(super.findPropertyAccess(config, annotated));
    }
  }
}

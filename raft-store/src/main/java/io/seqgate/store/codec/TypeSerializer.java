package io.seqgate.store.codec;

import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Since;
import io.seqgate.store.api.Tag;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads one type. The supported types are long, non-negative int, boolean, String,
 * lists, maps with string keys, records of supported types, enums, and sealed interfaces of
 * records. {@link Tag}, {@link Since} and {@link OptionalField} declare the rest of the format.
 */
record TypeSerializer(
    BiConsumer<BinaryWriter, Object> writer, Function<BinaryReader, @Nullable Object> reader) {
  private static final TypeSerializer LONG =
      new TypeSerializer((output, value) -> output.writeLong((Long) value), BinaryReader::readLong);

  private static final Map<Class<?>, TypeSerializer> SCALARS =
      Map.of(
          long.class, LONG,
          Long.class, LONG,
          int.class,
              new TypeSerializer(
                  (output, value) -> output.writeLong((Integer) value),
                  input -> input.readBoundedInt(Integer.MAX_VALUE)),
          boolean.class,
              new TypeSerializer(
                  (output, value) -> output.writeBoolean((Boolean) value),
                  BinaryReader::readBoolean),
          String.class,
              new TypeSerializer(
                  (output, value) -> output.writeString((String) value), BinaryReader::readString));

  private static final ClassValue<TypeSerializer> DECLARED_TYPES =
      new ClassValue<>() {
        @Override
        protected TypeSerializer computeValue(Class<?> type) {
          try {
            return type.isEnum() ? ofEnum(type) : type.isRecord() ? ofRecord(type) : ofSealed(type);
          } catch (NoSuchFieldException | NoSuchMethodException e) {
            throw new LinkageError(
                "cannot find a constant or the canonical constructor of " + type, e);
          }
        }
      };

  /**
   * An enum constant, or a record of a sealed interface.
   *
   * @param key the constant, or the record's class
   * @param body writes and reads what follows the tag
   */
  private record Variant(Object key, int tag, int sinceVersion, TypeSerializer body) {
    static Variant of(Object key, AnnotatedElement declaration, TypeSerializer body) {
      Tag tag = requireNonNull(declaration.getAnnotation(Tag.class), declaration + " has no @Tag");
      Since since = declaration.getAnnotation(Since.class);
      return new Variant(
          key, tag.value(), since == null ? FormatVersion.INITIAL : since.value(), body);
    }
  }

  static TypeSerializer of(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type rawType = generic.getRawType();
      Type[] arguments = generic.getActualTypeArguments();
      if (rawType == Map.class) {
        return ofMap(of(arguments[1]));
      }
      return rawType == List.class ? ofList(of(arguments[0])) : of(rawType);
    }
    TypeSerializer scalar = SCALARS.get((Class<?>) type);
    return scalar != null ? scalar : DECLARED_TYPES.get((Class<?>) type);
  }

  void write(BinaryWriter output, Object value) {
    writer.accept(output, value);
  }

  @Nullable Object read(BinaryReader input) {
    return reader.apply(input);
  }

  private static TypeSerializer ofList(TypeSerializer elementSerializer) {
    return new TypeSerializer(
        (output, value) -> {
          List<?> list = (List<?>) value;
          output.writeLong(list.size());
          list.forEach(element -> elementSerializer.write(output, element));
        },
        input -> {
          int length = input.readLength();
          List<Object> list = new ArrayList<>(length);
          while (list.size() < length) {
            list.add(requireNonNull(elementSerializer.read(input)));
          }
          return list;
        });
  }

  /** Writes the keys in sorted order, so that equal maps encode to equal bytes. */
  private static TypeSerializer ofMap(TypeSerializer valueSerializer) {
    return new TypeSerializer(
        (output, value) -> {
          Map<?, ?> map = (Map<?, ?>) value;
          Map<?, ?> sorted = map.size() > 1 ? new TreeMap<Object, Object>(map) : map;
          output.writeLong(sorted.size());
          sorted.forEach((key, mappedValue) -> {
            output.writeString((String) key);
            valueSerializer.write(output, mappedValue);
          });
        },
        input -> {
          Map.Entry<?, ?>[] pairs = new Map.Entry<?, ?>[input.readLength()];
          for (int i = 0; i < pairs.length; i++) {
            pairs[i] = Map.entry(input.readString(), requireNonNull(valueSerializer.read(input)));
          }
          try {
            return Map.ofEntries(pairs);
          } catch (IllegalArgumentException e) {
            throw new Codec.MalformedDataException("invalid map: " + e.getMessage(), e);
          }
        });
  }

  private static TypeSerializer ofEnum(Class<?> type) throws NoSuchFieldException {
    List<Variant> variants = new ArrayList<>();
    for (Object constant : type.getEnumConstants()) {
      TypeSerializer emptyBody = new TypeSerializer((_, _) -> {}, _ -> constant);
      Variant variant = Variant.of(constant, type.getField(((Enum<?>) constant).name()), emptyBody);
      if (!variants.isEmpty() && variant.tag < variants.getLast().tag) {
        throw new IllegalArgumentException(type + " declares " + constant + " out of tag order");
      }
      variants.add(variant);
    }
    return ofVariants(type, variants, UnaryOperator.identity());
  }

  private static TypeSerializer ofSealed(Class<?> type) {
    List<Variant> variants =
        Arrays.stream(type.getPermittedSubclasses())
            .map(subclass -> Variant.of(subclass, subclass, of(subclass)))
            .toList();
    return ofVariants(type, variants, Object::getClass);
  }

  /** {@code keyExtractor} maps a value to the {@link Variant#key} of its variant. */
  private static TypeSerializer ofVariants(
      Class<?> type, List<Variant> variants, UnaryOperator<Object> keyExtractor) {
    Map<Object, Variant> variantsByKey = new HashMap<>();
    Variant[] variantsByTag = new Variant[Byte.MAX_VALUE];
    for (Variant variant : variants) {
      if (variantsByTag[variant.tag] != null) {
        throw new IllegalArgumentException(type + " uses tag " + variant.tag + " twice");
      }
      variantsByTag[variant.tag] = variant;
      variantsByKey.put(variant.key, variant);
    }
    return new TypeSerializer(
        (output, value) -> {
          Variant variant = requireNonNull(variantsByKey.get(keyExtractor.apply(value)));
          requireVersion(output, variant.sinceVersion, variant.key);
          output.writeLong(variant.tag);
          variant.body.write(output, value);
        },
        input -> {
          int tag = input.readBoundedInt(variantsByTag.length);
          Variant variant = variantsByTag[tag];
          if (variant == null || variant.sinceVersion > input.formatVersion) {
            throw new Codec.MalformedDataException(
                "unknown tag %d for %s in format version %d"
                    .formatted(tag, type.getSimpleName(), input.formatVersion));
          }
          return variant.body.read(input);
        });
  }

  private static TypeSerializer ofRecord(Class<?> type) throws NoSuchMethodException {
    List<RecordComponent> components = List.of(type.getRecordComponents());
    TypeSerializer[] serializers =
        components.stream().map(TypeSerializer::ofComponent).toArray(TypeSerializer[]::new);
    Method[] accessors =
        components.stream().map(RecordComponent::getAccessor).toArray(Method[]::new);
    AccessibleObject.setAccessible(accessors, true);
    Constructor<?> constructor =
        type.getDeclaredConstructor(
            components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
    constructor.setAccessible(true);
    return new TypeSerializer(
        (output, value) -> {
          try {
            for (int i = 0; i < serializers.length; i++) {
              serializers[i].write(output, accessors[i].invoke(value));
            }
          } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot read the components of " + type, e);
          }
        },
        input -> {
          @Nullable Object[] values = new Object[serializers.length];
          for (int i = 0; i < serializers.length; i++) {
            values[i] = serializers[i].read(input);
          }
          try {
            return constructor.newInstance(values);
          } catch (ReflectiveOperationException e) {
            throw new Codec.MalformedDataException(
                "invalid component values for " + type.getSimpleName(), e);
          }
        });
  }

  private static TypeSerializer ofComponent(RecordComponent component) {
    boolean optional = component.isAnnotationPresent(OptionalField.class);
    if (optional != component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
      throw new IllegalArgumentException(
          component + " needs both @OptionalField and @Nullable, or neither");
    }
    TypeSerializer required = of(component.getGenericType());
    TypeSerializer serializer = optional ? required.withPresenceFlag() : required;
    Since since = component.getAnnotation(Since.class);
    if (since == null) {
      return serializer;
    }
    Object defaultValue = optional ? null : getDefaultValue(component, since.defaultValue());
    return serializer.withSinceVersion(since.value(), defaultValue, component);
  }

  private TypeSerializer withPresenceFlag() {
    return new TypeSerializer(
        (output, value) -> {
          output.writeBoolean(value != null);
          if (value != null) {
            write(output, value);
          }
        },
        input -> input.readBoolean() ? read(input) : null);
  }

  private TypeSerializer withSinceVersion(
      int sinceVersion, @Nullable Object defaultValue, RecordComponent component) {
    return new TypeSerializer(
        (output, value) -> {
          if (output.formatVersion >= sinceVersion || !Objects.equals(value, defaultValue)) {
            requireVersion(output, sinceVersion, component);
            write(output, value);
          }
        },
        input -> input.formatVersion >= sinceVersion ? read(input) : defaultValue);
  }

  private static void requireVersion(BinaryWriter output, int sinceVersion, Object feature) {
    if (output.formatVersion < sinceVersion) {
      throw new IllegalArgumentException(
          "%s requires format version %d and cannot be written in format version %d"
              .formatted(feature, sinceVersion, output.formatVersion));
    }
  }

  private static Object getDefaultValue(RecordComponent component, int number) {
    return switch (component.getType().getName()) {
      case "long" -> Long.valueOf(number);
      case "int" -> Integer.valueOf(number);
      case "boolean" -> Boolean.valueOf(number != 0);
      default ->
          throw new IllegalArgumentException(component + " has @Since without @OptionalField");
    };
  }
}

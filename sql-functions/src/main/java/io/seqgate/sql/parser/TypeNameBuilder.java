package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.ParseTrees.getPosition;
import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.TypeName;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.FunctionNameContext;
import io.seqgate.sql.parser.grammar.SqlParser.KeywordTypeContext;
import io.seqgate.sql.parser.grammar.SqlParser.TypeModifiersContext;
import io.seqgate.sql.parser.grammar.SqlParser.TypeNameContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds type names, normalizing SQL-standard names to their names in {@code pg_type}. */
final class TypeNameBuilder {
  private TypeNameBuilder() {}

  static TypeName buildTypeName(TypeNameContext type) {
    TypeName elementType =
        type.keywordType() != null
            ? buildTypeName(type.keywordType())
            : buildTypeName(type.functionName(), readModifiers(type.typeModifiers()));
    boolean isArray = type.ARRAY() != null || !type.arrayBound().isEmpty();
    return new TypeName(elementType.name(), elementType.modifiers(), isArray);
  }

  static TypeName buildTypeName(FunctionNameContext name, List<Integer> modifiers) {
    if (!NameBuilder.isUnquotedWord(name)) {
      return new TypeName(NameBuilder.buildQualifiedName(name), modifiers, false);
    }
    String word = NameBuilder.readName(name);
    if (word.equals("float") && modifiers.size() == 1) {
      // The modifier of FLOAT is a precision in bits, which selects the type.
      return newBuiltInTypeName(
          modifiers.getFirst() <= 24 ? "float4" : "float8", List.of(), getPosition(name));
    }
    String catalogName =
        switch (word) {
          case "boolean" -> "bool";
          case "smallint" -> "int2";
          case "int", "integer" -> "int4";
          case "bigint" -> "int8";
          case "real" -> "float4";
          case "float" -> "float8";
          case "dec", "decimal" -> "numeric";
          default -> word;
        };
    return newBuiltInTypeName(catalogName, modifiers, getPosition(name));
  }

  static TypeName buildTypeName(KeywordTypeContext type) {
    String name =
        switch (type.kind.getType()) {
          case SqlParser.DOUBLE -> "float8";
          case SqlParser.CHARACTER, SqlParser.CHAR, SqlParser.NCHAR ->
              type.VARYING() == null ? "bpchar" : "varchar";
          default -> type.kind.getText() + (type.WITH() == null ? "" : "tz");
        };
    // CHAR without a length means CHAR(1) in a cast, but has no length limit in a typed literal.
    boolean hasImplicitLength =
        name.equals("bpchar")
            && type.typeModifiers() == null
            && type.parent instanceof TypeNameContext;
    return newBuiltInTypeName(
        name,
        hasImplicitLength ? List.of(1) : readModifiers(type.typeModifiers()),
        getPosition(type));
  }

  static TypeName newBuiltInTypeName(String name, List<Integer> modifiers, int position) {
    return new TypeName(QualifiedName.of(name, position), modifiers, false);
  }

  static List<Integer> readModifiers(@Nullable TypeModifiersContext modifiers) {
    return modifiers == null ? List.of() : mapToList(modifiers.number(), Literals::readInt);
  }
}

package io.seqgate.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.ast.TypeName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      quoteCharacter = '`',
      textBlock =
          """
          create unlogged sequence if not exists a."B" start with -1 no maxvalue block size default no order ==> CreateSequence[a.B, true, [Numeric[START, -1], Numeric[MAXVALUE, null], Numeric[BLOCK_SIZE, null], Ordered[false]]]
          create sequence if as integer increment 0x10 cache 1.5 owned by t.id ==> CreateSequence[if, false, [As[TypeName[int4, [], false]], Numeric[INCREMENT, 16], Numeric[CACHE, 1.5], OwnedBy[]]]
          alter sequence if exists s restart cycle ==> AlterSequence[s, true, false, SetOptions[[Numeric[RESTART, null], Cycle[true]]]]
          alter table s rename to t ==> AlterSequence[s, false, true, Rename[t]]
          alter table s add column x int ==> Unsupported[ALTER TABLE, true]
          alter sequence s set schema app ==> AlterSequence[s, false, false, SetSchema[app]]
          alter schema app owner to current_role ==> AlterSchema[app, SetOwner[Role[CURRENT_USER, ]]]
          create schema authorization bob ==> CreateSchema[null, false, Role[NAMED, bob]]
          drop schema if exists a, b cascade ==> DropSchema[[a, b], true, true]
          drop sequence a, b.c restrict ==> DropSequence[[a, b.c], false]
          comment on schema app is null ==> Comment[SCHEMA, app, null]
          alter system set seqgate.block_size = 5 ==> AlterSystem[seqgate.block_size, [Value[5, true]]]
          alter system reset all ==> AlterSystem[null, []]
          create user bob with nologin encrypted password 'x' in role a ==> CreateRole[Role[NAMED, bob], true, [Flag[LOGIN, false], Password[hidden], Membership[IN_ROLE, [Role[NAMED, a]]]]]
          alter role bob connection limit -1 ==> AlterRole[Role[NAMED, bob], [ConnectionLimit[-1]]]
          alter role bob set lock_timeout to 5 ==> AlterRoleSetting[Role[NAMED, bob], lock_timeout, [Value[5, true]]]
          alter user bob rename to rob ==> RenameRole[Role[NAMED, bob], rob]
          grant select,usage on sequence a.b to public with grant option ==> Grant[Privileges[true, [select, usage], [Role[PUBLIC, ]], true, false], SEQUENCE, [a.b]]
          grant update on s to bob ==> Grant[Privileges[true, [update], [Role[NAMED, bob]], false, false], TABLE, [s]]
          grant create on schema app to bob ==> Grant[Privileges[true, [create], [Role[NAMED, bob]], false, false], SCHEMA, [app]]
          revoke grant option for all on all sequences in schema app from bob cascade ==> Grant[Privileges[false, [], [Role[NAMED, bob]], true, true], ALL_SEQUENCES_IN_SCHEMA, [app]]
          grant a to bob with admin option ==> GrantRole[true, [a], [Role[NAMED, bob]], true]
          revoke a from bob ==> GrantRole[false, [a], [Role[NAMED, bob]], false]
          alter default privileges for role a in schema s grant usage on sequences to b ==> AlterDefaultPrivileges[[Role[NAMED, a]], [s], Privileges[true, [usage], [Role[NAMED, b]], false, false], SEQUENCE]
          BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY, NOT DEFERRABLE ==> Begin[false, Modes[repeatable read, true, false]]
          end work and chain ==> Commit[true]
          abort transaction ==> Rollback[false]
          rollback to savepoint ==> RollbackTo[savepoint]
          release savepoint "My point" ==> Release[My point]
          set session characteristics as transaction read write ==> SetTransaction[true, Modes[null, false, null]]
          set local search_path to "$user", 'a b', Public ==> SetSetting[search_path, [Value[$user, false], Value[a b, false], Value[public, false]], true]
          set session search_path to default ==> SetSetting[search_path, [], false]
          set row_security = on ==> SetSetting[row_security, [Value[on, false]], false]
          set time zone -7 ==> SetSetting[timezone, [Value[-7, true]], false]
          set time zone local ==> SetSetting[timezone, [], false]
          set names 'utf8' ==> SetSetting[client_encoding, [Value[utf8, false]], false]
          set role none ==> SetSetting[role, [Value[none, false]], false]
          set role to bob ==> SetSetting[role, [Value[bob, false]], false]
          set session authorization default ==> SetSetting[session_authorization, [], false]
          show transaction isolation level ==> Show[transaction_isolation]
          reset all ==> Reset[null]
          discard temporary ==> Discard[TEMP]
          execute p(1) ==> Execute[p, [Literal[1]]]
          deallocate prepare all ==> Deallocate[null]
          insert into s values (1) ==> TableWrite[INSERT, [s], false]
          truncate a, b cascade ==> TableWrite[TRUNCATE, [a, b], false]
          drop table if exists s ==> TableWrite[DROP_TABLE, [s], true]
          update a.b set n = 1 where x returning value ==> Update[Table[a.b, null], [Assignment[n, Literal[1]]], ColumnName[[x]], [Target[ColumnName[[value]], null]]]
          create or replace temp view v as select 1 ==> Unsupported[CREATE VIEW, true]
          create temp sequence s ==> Unsupported[CREATE TEMPORARY SEQUENCE, false]
          vacuum t ==> Unsupported[VACUUM, true]
          prepare transaction 'x' ==> Unsupported[PREPARE TRANSACTION, false]
          comment on column t.c is 'x' ==> Unsupported[COMMENT ON COLUMN, true]
          """)
  void parseValidStatementReturnsAst(String sql, String expectedAst) {
    assertThat(parseStatements(sql))
        .map(StatementParserTest::formatAst)
        .containsExactly(expectedAst);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      quoteCharacter = '`',
      textBlock =
          """
          selec 1 ==> 42601 at 1: syntax error at or near "selec"
          select 1 + ==> 42601 at 11: syntax error at end of input
          select 1; select (1 FROM x ==> 42601 at 21: syntax error at or near "FROM"
          select '𝄞', from ==> 42601 at 13: syntax error at or near "from"
          select 1 = 2 = 3 ==> 42601 at 14: syntax error at or near "="
          select (1 union select 2) ==> 42601 at 11: syntax error at or near "union"
          select * from (t) ==> 42601 at 17: syntax error at or near ")"
          create sequence select ==> 42601 at 17: syntax error at or near "select"
          create sequenc s ==> 42601 at 8: syntax error at or near "sequenc"
          create sequence s start $1 ==> 42601 at 25: syntax error at or near "$1"
          alter sequence s ==> 42601 at 17: syntax error at end of input
          select 'a ==> 42601 at 8: unterminated quoted string at or near "'a"
          select "" ==> 42601 at 8: zero-length delimited identifier at or near "\"""
          select /* a /* b */ ==> 42601 at 8: unterminated /* comment at or near "/* a /* b */"
          select $x$ a $y$ ==> 42601 at 8: unterminated dollar-quoted string at or near "$x$ a $y$"
          select 1abc ==> 42601 at 8: trailing junk after numeric literal at or near "1abc"
          select E'\\xff' ==> 22021 at 8: invalid byte sequence for encoding "UTF8"
          create role a flying ==> 42601 at 15: unrecognized role option "flying"
          select 1 into t ==> 0A000 at 10: SELECT INTO is not supported
          select 1 from t for update ==> 0A000 at 21: row locking is not supported
          select sum(x) over (rows 1 preceding) ==> 0A000 at 21: a window frame is not supported
          grant execute on function f() to a ==> 0A000 at 27: a privilege on this object type is not supported
          alter role all set x = 1 ==> 0A000 at 12: ALTER ROLE ALL is not supported
          """)
  void parseInvalidStatementReportsPositionAndMessage(String sql, String expectedError) {
    SqlException e = catchParseError(sql);
    assertThat(e.getSqlState().getCode() + " at " + e.getPosition() + ": " + e.getMessage())
        .isEqualTo(expectedError);
  }

  @Test
  void parseOmitsEmptyStatementsAndComments() {
    assertThat(parseStatements(" ; /* a /* b */ c */ ;; -- d")).isEmpty();
    assertThat(parseStatements("vacuum ';'; commit;;"))
        .hasSize(2)
        .endsWith(new ControlStatement.Commit(false));
  }

  @Test
  void parseTypeNameAcceptsCastSyntax() {
    TypeName type = StatementParser.parseTypeName("character varying(10)[]");
    assertThat(type).isEqualTo(new TypeName(QualifiedName.of("varchar", 1), List.of(10), true));
  }

  @ParameterizedTest
  @CsvSource({
    "'select ', '(', 1, ')'",
    "'select ', 'not ', true, ''",
    "'select ', '- ', x, ''",
    "'select ', '', 1, ' + 1'",
    "'select ', '', 1, '::int'",
    "'select ', '', x, '[1]'",
    "'select ', 'f(', 1, ')'",
    "'select ', '(select ', 1, ')'",
    "'', '(', 'select 1', ')'",
    "'', '', 'select 1', ' union select 1'",
    "'select from ', '', t, ' cross join t'",
    "'select from ', '', t, ', t'",
    "'select from ', '(', 'select 1', ')'"
  })
  void parseDeeplyNestedStatementThrows(
      String statementStart, String repeatedPrefix, String innermost, String repeatedSuffix) {
    String deeplyNested =
        statementStart + repeatedPrefix.repeat(20_000) + innermost + repeatedSuffix.repeat(20_000);
    assertThat(catchParseError(deeplyNested).getSqlState())
        .isEqualTo(SqlState.STATEMENT_TOO_COMPLEX);
    assertThat(
            parseStatements(
                statementStart + repeatedPrefix.repeat(40) + innermost + repeatedSuffix.repeat(40)))
        .hasSize(1);
  }

  @Test
  void parseLongListIsLimitedByTokenCountNotDepth() {
    assertThat(parseStatements("select true" + " or true".repeat(20_000))).hasSize(1);
    assertThat(catchParseError("select 1" + ",1".repeat(Tokenizer.MAX_TOKENS)).getSqlState())
        .isEqualTo(SqlState.PROGRAM_LIMIT_EXCEEDED);
  }

  private static List<Statement> parseStatements(String sql) {
    return StatementParser.parseStatements(sql, () -> {}).stream()
        .map(StatementParser.SizedStatement::statement)
        .toList();
  }

  private static SqlException catchParseError(String sql) {
    return catchThrowableOfType(SqlException.class, () -> parseStatements(sql));
  }

  /** Returns the AST as text, without positions and record component names. */
  private static String formatAst(Statement statement) {
    return statement.toString().replaceAll("(, )?position=\\d+", "").replaceAll("\\w+=", "");
  }
}

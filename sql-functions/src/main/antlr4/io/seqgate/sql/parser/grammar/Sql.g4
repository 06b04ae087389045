// The subset of PostgreSQL's SQL that Seqgate parses.
//
// Every decision needs only a few tokens of lookahead, so SLL prediction is exact, and its DFA
// cache stays small for any client input. To keep that property, the parser never decides at an
// opening parenthesis whether a query or an expression follows: see `parenthesized` and
// `queryTail`.
//
// The lexer has no keyword rules, which keeps it small and fast to initialize. Tokenizer looks up
// each WORD in the `tokens` block below, and completes the tokens that regular rules cannot
// delimit.
grammar Sql;

tokens {
  ABORT, ADMIN, ALL, ALTER, AND, ANY, ARRAY, AS, ASC, ASYMMETRIC, AT, AUTHORIZATION, BEGIN,
  BETWEEN, BLOCK, BOTH, BY, CACHE, CASCADE, CASE, CAST, CHAIN, CHAR, CHARACTER, CHARACTERISTICS,
  CLOSE, COLLATE, COMMENT, COMMIT, COMMITTED, CONNECTION, CONSTRAINTS, CREATE, CROSS,
  CURRENT_CATALOG, CURRENT_DATE, CURRENT_ROLE, CURRENT_SCHEMA, CURRENT_TIME, CURRENT_TIMESTAMP,
  CURRENT_USER, CYCLE, DATABASE, DAY, DEALLOCATE, DEFAULT, DEFERRABLE, DEFERRED, DELETE, DESC,
  DISCARD, DISTINCT, DOUBLE, DROP, ELSE, ENCRYPTED, END, ESCAPE, EXCEPT, EXECUTE, EXISTS,
  EXTRACT, FALSE, FETCH, FILTER, FIRST, FOR, FOREIGN, FROM, FULL, GRANT, GRANTED, GROUP, GROUPING,
  GROUPS, HAVING, HOUR, IF, ILIKE, IMMEDIATE, IN, INCREMENT, INNER, INSERT, INTERSECT, INTERVAL,
  INTO, IS, ISNULL, ISOLATION, JOIN, KEY, LAST, LATERAL, LEADING, LEFT, LEVEL, LIKE, LIMIT, LOCAL,
  LOCALTIME, LOCALTIMESTAMP, LOGGED, MATERIALIZED, MAXVALUE, MINUTE, MINVALUE, MONTH, NAMES,
  NATIONAL, NATURAL, NCHAR, NEXT, NO, NOT, NOTNULL, NULL, NULLS, OFFSET, ON, ONLY, OPERATOR,
  OPTION, OR, ORDER, ORDINALITY, OUTER, OVER, OVERLAPS, OVERLAY, OWNED, OWNER, PARTITION,
  PASSWORD, PLACING, PLANS, POSITION, PRECISION, PREPARE, PRIVILEGES, RANGE, READ, REASSIGN,
  RECURSIVE, REFERENCES, RELEASE, RENAME, REPEATABLE, RESET, RESTART, RESTRICT, RETURNING, REVOKE,
  RIGHT, ROLE, ROLLBACK, ROW, ROWS, SAVEPOINT, SCHEMA, SCHEMAS, SEARCH, SECOND, SELECT, SEQUENCE,
  SEQUENCES, SERIALIZABLE, SESSION, SESSION_USER, SET, SETS, SHARE, SHOW, SIMILAR, SIZE, SNAPSHOT,
  SOME, START, SUBSTRING, SYMMETRIC, SYSTEM, TABLE, TABLES, TABLESAMPLE, TEMP, TEMPORARY, THEN,
  TIES, TIME, TIMESTAMP, TO, TRAILING, TRANSACTION, TRIM, TRUE, TRUNCATE, UNCOMMITTED, UNION,
  UNKNOWN, UNLISTEN, UNLOGGED, UNTIL, UPDATE, USER, USING, VALID, VALUES, VARIADIC, VARYING, WHEN,
  WHERE, WINDOW, WITH, WITHIN, WITHOUT, WORK, WRITE, XML, YEAR, ZONE,
  // PostgreSQL keywords that no rule mentions: reserved ones, and those that are allowed as type or
  // function names. Tokenizer requires these two token types to be last.
  RESERVED_WORD, FUNCTION_WORD
}

@parser::members {
/** Aborts the parse at the start of a valid PostgreSQL construct that Seqgate does not support. */
protected void rejectUnsupported(String construct) {}

/** Aborts the parse at the start of a construct that requires tables. */
protected void rejectTableFeature(String construct) {}
}

singleStatement : statement (SEMICOLON | EOF) ;

standaloneType : typeName EOF ;

statement : query | tableWrite | ddlStatement | accessControlStatement | controlStatement ;

// Queries

query : withClause? queryTerm queryTail ;

// A query that does not start with a parenthesis.
unparenthesizedQuery : (withClause queryTerm | queryBody) queryTail ;

queryTerm : queryBody | OPEN_PAREN query CLOSE_PAREN ;

queryTail
  : setOperation* orderBy? (limit offset? | offset limit?)?
    (FOR (READ ONLY | (UPDATE | NO | SHARE | KEY) {rejectTableFeature("row locking");}))?
  ;

setOperation : kind=(UNION | INTERSECT | EXCEPT) (ALL | DISTINCT)? queryTerm ;

withClause : WITH RECURSIVE? withQuery (COMMA withQuery)* tableWriteInWith? ;

withQuery
  : name columnNames? AS (NOT? MATERIALIZED)? OPEN_PAREN (query | tableWriteInWith) CLOSE_PAREN
    ((SEARCH | CYCLE) {rejectUnsupported("SEARCH or CYCLE in WITH");})?
  ;

tableWriteInWith
  : (INSERT | UPDATE | DELETE) {rejectTableFeature("a data-modifying statement in WITH");}
  ;

queryBody
  : select
  | VALUES valuesRow (COMMA valuesRow)*
  | TABLE qualifiedName
  ;

valuesRow : OPEN_PAREN expressions CLOSE_PAREN ;

select
  : SELECT (ALL | DISTINCT (ON OPEN_PAREN distinctOn=expressions CLOSE_PAREN)?)? targets?
    (INTO {rejectTableFeature("SELECT INTO");})?
    (FROM fromItem (COMMA fromItem)*)?
    (WHERE where=expression)?
    (GROUP BY (ALL | DISTINCT)?
      (GROUPING SETS {rejectUnsupported("GROUPING SETS");} | groupBy=expressions))?
    (HAVING having=expression)?
    (WINDOW {rejectUnsupported("a named window");})?
  ;

targets : target (COMMA target)* ;

target : STAR | expression (AS label | bareLabel)? ;

// A column alias without AS. It may be a reserved keyword only if that keyword can neither continue
// an expression nor start the next clause.
bareLabel : name | RESERVED_WORD | DEFAULT | DESC | END | FULL | LEFT | RIGHT | TABLE | USER ;

orderBy : ORDER BY sortKey (COMMA sortKey)* ;

sortKey
  : expression (ASC | DESC | USING {rejectUnsupported("ORDER BY with USING");})?
    (NULLS (FIRST | LAST))?
  ;

limit
  : LIMIT (ALL | expression)
  | FETCH (FIRST | NEXT) value? (ROW | ROWS) (ONLY | WITH TIES {rejectUnsupported("WITH TIES");})
  ;

offset : OFFSET expression (ROW | ROWS)? ;

fromItem : fromPrimary join* ;

join
  : CROSS JOIN fromPrimary
  | NATURAL joinKind? JOIN fromPrimary
  | joinKind? JOIN fromItem (ON expression | USING columnNames)
  ;

joinKind : kind=INNER | kind=(LEFT | RIGHT | FULL) OUTER? ;

fromPrimary
  : ONLY? qualifiedName STAR? alias? (TABLESAMPLE {rejectTableFeature("TABLESAMPLE");})?
  | LATERAL? (function | ROWS FROM OPEN_PAREN function (COMMA function)* CLOSE_PAREN)
    (WITH ORDINALITY)? alias?
  | LATERAL? OPEN_PAREN (unparenthesizedQuery | fromItem queryTail) CLOSE_PAREN alias?
  ;

alias : AS? name columnNames? ;

columnNames : OPEN_PAREN names CLOSE_PAREN ;

// Expressions, from the lowest precedence to the highest

expressions : expression (COMMA expression)* ;

expression : conjunction (OR conjunction)* ;

conjunction : condition (AND condition)* ;

condition
  : value                                                                   # valueCondition
  | condition NOT? BETWEEN (SYMMETRIC | ASYMMETRIC)? value AND value        # between
  | condition NOT? IN parenthesized                                         # inPredicate
  | condition NOT? kind=(LIKE | ILIKE) quantifier parenthesized             # likeAny
  | condition NOT? (kind=(LIKE | ILIKE) | kind=SIMILAR TO) value (ESCAPE value)?
                                                                            # like
  | condition symbol=(EQUALS | COMPARISON) quantifier parenthesized         # compareAny
  | condition symbol=(EQUALS | COMPARISON) condition                        # compare
  | condition (IS NOT? kind=(NULL | TRUE | FALSE | UNKNOWN) | kind=(ISNULL | NOTNULL))
                                                                            # isPredicate
  | condition IS NOT? DISTINCT FROM condition                               # isDistinct
  | NOT condition                                                           # not
  ;

quantifier : ANY | SOME | ALL ;

value
  : primary                                                                 # primaryValue
  | value TYPECAST typeName                                                 # cast
  | symbol=(PLUS | MINUS) value                                             # signed
  | value COLLATE qualifiedName                                             # collate
  | value AT TIME ZONE value                                                # atTimeZone
  | value symbol=CARET value                                                # arithmetic
  | value symbol=(STAR | DIVIDE) value                                      # arithmetic
  | value symbol=(PLUS | MINUS) value                                       # arithmetic
  | value operator quantifier parenthesized                                 # operatorAny
  | value operator value                                                    # infix
  | operator value                                                          # prefix
  ;

operator
  : symbol=SYMBOL
  | OPERATOR OPEN_PAREN (name DOT)?
    symbol=(SYMBOL | EQUALS | COMPARISON | PLUS | MINUS | STAR | DIVIDE | CARET) CLOSE_PAREN
  ;

primary
  : token=(INTEGER | DECIMAL | STRING | TRUE | FALSE | NULL)                # literal
  | PARAMETER indirection*                                                  # parameter
  | function                                                                # call
  | (keywordType | functionName) STRING intervalFields?                     # typedLiteral
  | name (DOT label)* (DOT STAR | subscript indirection*)?                  # column
  | parenthesized indirection*                                              # parenthesizedPrimary
  | CASE operand=expression? whenClause+ (ELSE elseResult=expression)? END  # case
  | kind=(EXISTS | ARRAY) OPEN_PAREN query CLOSE_PAREN                      # subquery
  | ARRAY OPEN_BRACKET (expressions | OPEN_BRACKET
      {rejectUnsupported("a multidimensional array");})?
    CLOSE_BRACKET                                                           # array
  | ROW OPEN_PAREN expressions? CLOSE_PAREN                                 # row
  ;

// A non-empty queryTail is valid here only if the expression is itself a parenthesized query.
// PrimaryExpressionBuilder checks that.
parenthesized
  : OPEN_PAREN (unparenthesizedQuery | expression ((COMMA expression)+ | queryTail)) CLOSE_PAREN
    (OVERLAPS {rejectUnsupported("OVERLAPS");})?
  ;

indirection : DOT (label | STAR) | subscript ;

subscript
  : OPEN_BRACKET (from=expression (COLON to=expression?)? | COLON to=expression?) CLOSE_BRACKET
  ;

whenClause : WHEN expression THEN expression ;

// The calls that are valid both in an expression and in FROM.
function
  : functionName OPEN_PAREN
      (STAR | (ALL | DISTINCT)? argument (COMMA argument)* orderBy?)?
    CLOSE_PAREN
    (WITHIN GROUP {rejectUnsupported("WITHIN GROUP");})?
    (FILTER OPEN_PAREN WHERE filter=expression CLOSE_PAREN)?
    (OVER window)?                                                          # namedCall
  | CAST OPEN_PAREN expression AS typeName CLOSE_PAREN                      # castCall
  | EXTRACT OPEN_PAREN (label | STRING) FROM expression CLOSE_PAREN         # extract
  | POSITION OPEN_PAREN value IN value CLOSE_PAREN                          # position
  | SUBSTRING OPEN_PAREN expressions
      (FROM from=expression (FOR count=expression)? | FOR count=expression (FROM from=expression)?)?
    CLOSE_PAREN                                                             # substring
  | OVERLAY OPEN_PAREN expressions (PLACING expression FROM expression (FOR expression)?)?
    CLOSE_PAREN                                                             # overlay
  | TRIM OPEN_PAREN (BOTH | LEADING | TRAILING)?
      (FROM afterFrom=expressions | beforeFrom=expressions (FROM afterFrom=expressions)?)
    CLOSE_PAREN                                                             # trim
  | keyword=(CURRENT_USER | CURRENT_ROLE | SESSION_USER | USER | CURRENT_CATALOG | CURRENT_SCHEMA
      | CURRENT_DATE)                                                       # sqlValueFunction
  | keyword=(CURRENT_TIMESTAMP | CURRENT_TIME | LOCALTIMESTAMP | LOCALTIME)
    typeModifiers?                                                          # currentTimeFunction
  ;

argument
  : (VARIADIC {rejectUnsupported("VARIADIC");})? (nonReservedWord (ARROW | ASSIGN))? expression
  ;

window
  : OPEN_PAREN (PARTITION BY expressions)? orderBy?
    ((ROWS | RANGE | GROUPS) {rejectUnsupported("a window frame");} .)? CLOSE_PAREN
  | name {rejectUnsupported("a named window");}
  ;

typeName
  : (keywordType intervalFields? | functionName typeModifiers?)
    (arrayBound+ | ARRAY arrayBound?)?
  ;

keywordType
  : kind=DOUBLE PRECISION
  | NATIONAL? kind=(CHARACTER | CHAR | NCHAR) VARYING? typeModifiers?
  | kind=(TIMESTAMP | TIME) typeModifiers? ((WITH | WITHOUT) TIME ZONE)?
  | kind=INTERVAL typeModifiers?
  ;

intervalFields : intervalField (TO intervalField)? ;

intervalField : YEAR | MONTH | DAY | HOUR | MINUTE | SECOND ;

typeModifiers : OPEN_PAREN number (COMMA number)* CLOSE_PAREN ;

arrayBound : OPEN_BRACKET INTEGER? CLOSE_BRACKET ;

number : (PLUS | MINUS)? (INTEGER | DECIMAL) ;

// Statements that write to tables. Except for a simple UPDATE, only the table names are parsed.

tableWrite
  : INSERT INTO qualifiedName remainingTokens                               # insert
  | DELETE FROM ONLY? qualifiedName remainingTokens                         # delete
  | TRUNCATE TABLE? ONLY? qualifiedNames remainingTokens                    # truncate
  | DROP TABLE ifExists? qualifiedNames dropBehavior?                       # dropTable
  | UPDATE ONLY? qualifiedName (AS? name)? SET
    ( OPEN_PAREN remainingTokens
    | assignment (COMMA assignment)*
      (FROM remainingTokens | (WHERE expression)? (RETURNING targets)?)
    )                                                                       # update
  ;

assignment : name EQUALS expression ;

remainingTokens : (~SEMICOLON)* ;

// Sequences, schemas and replicated settings

ddlStatement
  : CREATE UNLOGGED? SEQUENCE ifNotExists? qualifiedName sequenceOption*    # createSequence
  | ALTER SEQUENCE ifExists? qualifiedName (sequenceOption+ | alterAction)  # alterSequence
  | ALTER TABLE ifExists? ONLY? qualifiedName (alterAction | remainingTokens)
                                                                            # alterTable
  | DROP SEQUENCE ifExists? qualifiedNames dropBehavior?                    # dropSequence
  | CREATE SCHEMA ifNotExists? (name (AUTHORIZATION role)? | AUTHORIZATION role)
    ((CREATE | GRANT) {rejectUnsupported("a statement inside CREATE SCHEMA");})?
                                                                            # createSchema
  | ALTER SCHEMA name ownerOrRename                                         # alterSchema
  | DROP SCHEMA ifExists? names dropBehavior?                               # dropSchema
  | COMMENT ON (kind=SEQUENCE qualifiedName | kind=(SCHEMA | ROLE) name)
    IS (STRING | NULL)                                                      # comment
  | ALTER SYSTEM (SET settingName (TO | EQUALS) settingValues | RESET (ALL | settingName))
                                                                            # alterSystem
  ;

sequenceOption
  : kind=AS typeName
  | kind=INCREMENT BY? number
  | kind=(MINVALUE | MAXVALUE | CACHE) number
  | kind=START WITH? number
  | kind=RESTART (WITH? number)?
  | kind=BLOCK SIZE (number | DEFAULT)
  | NO? kind=(CYCLE | ORDER)
  | NO kind=(MINVALUE | MAXVALUE)
  | kind=OWNED BY name (DOT label)*
  ;

alterAction : ownerOrRename | SET (SCHEMA name | LOGGED | UNLOGGED) ;

ownerOrRename : OWNER TO role | RENAME TO name ;

ifExists : IF EXISTS ;

ifNotExists : IF NOT EXISTS ;

dropBehavior : CASCADE | RESTRICT ;

// Roles and privileges

accessControlStatement
  : CREATE (ROLE | USER | GROUP) role WITH? roleOption*                     # createRole
  | ALTER (ROLE | USER | GROUP) role RENAME TO role                         # renameRole
  | ALTER (ROLE | USER) (role | ALL {rejectUnsupported("ALTER ROLE ALL");})
    (IN DATABASE {rejectUnsupported("ALTER ROLE ... IN DATABASE");} name)?
    (SET setting | RESET (ALL | settingReference))                          # alterRoleSetting
  | ALTER (ROLE | USER) role WITH? roleOption*                              # alterRole
  | DROP (ROLE | USER | GROUP) ifExists? roles                              # dropRole
  | GRANT privileges (ON grantTarget TO grantees | TO roles (WITH memberOption)?)
    grantedBy?                                                              # grant
  | REVOKE ((GRANT | ADMIN) OPTION FOR)? privileges (ON grantTarget)? FROM grantees
    grantedBy? dropBehavior?                                                # revoke
  | ALTER DEFAULT PRIVILEGES (FOR (ROLE | USER) roles | IN SCHEMA names)*
    ( GRANT privileges ON defaultGrantTarget TO grantees
    | REVOKE (GRANT OPTION FOR)? privileges ON defaultGrantTarget FROM grantees dropBehavior?
    )                                                                       # defaultPrivileges
  | REASSIGN OWNED BY roles TO role                                         # reassignOwned
  | DROP OWNED BY roles dropBehavior?                                       # dropOwned
  ;

roleOption
  : ENCRYPTED? kind=PASSWORD (STRING | NULL)
  | kind=CONNECTION LIMIT number
  | kind=VALID UNTIL STRING
  | kind=IN (ROLE | GROUP) roles
  | kind=(ROLE | USER | ADMIN) roles
  | kind=WORD
  ;

privileges : ALL PRIVILEGES? | privilege (COMMA privilege)* ;

privilege
  : (SELECT | CREATE | REFERENCES | name)
    (OPEN_PAREN {rejectTableFeature("a privilege on columns");})?
  ;

grantTarget
  : kind=(SEQUENCE | TABLE)? qualifiedNames
  | kind=(SCHEMA | DATABASE) names
  | ALL kind=(SEQUENCES | TABLES) IN SCHEMA names
  | ALL? name name {rejectUnsupported("a privilege on this object type");}
  | (ALL name IN | FOREIGN) {rejectUnsupported("a privilege on this object type");}
  ;

defaultGrantTarget
  : kind=(SEQUENCES | TABLES | SCHEMAS)
  | WORD {rejectUnsupported("a default privilege on this object type");}
  ;

grantees : GROUP? role (COMMA GROUP? role)* (WITH GRANT OPTION)? ;

memberOption
  : ADMIN (OPTION | TRUE | FALSE)
  | (WORD | SET) {rejectUnsupported("a membership option other than ADMIN");}
  ;

grantedBy : GRANTED BY role ;

roles : role (COMMA role)* ;

role : nonReservedWord | CURRENT_USER | CURRENT_ROLE | SESSION_USER ;

// Transactions, settings and prepared statements

controlStatement
  : (BEGIN workOrTransaction? | START TRANSACTION) transactionModes?        # begin
  | (COMMIT | END) workOrTransaction? chain?                                # commit
  | (ROLLBACK | ABORT) workOrTransaction? chain?                            # rollback
  | SAVEPOINT name                                                          # savepoint
  | RELEASE SAVEPOINT? name                                                 # release
  | ROLLBACK workOrTransaction? TO SAVEPOINT? name                          # rollbackTo
  | SET (SESSION | LOCAL)? (SESSION CHARACTERISTICS AS)? TRANSACTION
    (transactionModes | SNAPSHOT {rejectUnsupported("SET TRANSACTION SNAPSHOT");})
                                                                            # setTransaction
  | SET CONSTRAINTS ALL (DEFERRED | IMMEDIATE)                              # setConstraints
  | SET (SESSION | LOCAL)? setting                                          # set
  | RESET (ALL | settingReference)                                          # reset
  | SHOW (ALL | settingReference)                                           # show
  | DISCARD kind=(ALL | PLANS | SEQUENCES | TEMP | TEMPORARY)               # discard
  | PREPARE name (OPEN_PAREN typeName (COMMA typeName)* CLOSE_PAREN)? AS (query | tableWrite)
                                                                            # prepare
  | EXECUTE name valuesRow?                                                 # execute
  | DEALLOCATE PREPARE? (ALL | name)                                        # deallocate
  | CLOSE (ALL | name)                                                      # close
  | UNLISTEN (STAR | name)                                                  # unlisten
  ;

workOrTransaction : WORK | TRANSACTION ;

chain : AND NO? CHAIN ;

transactionModes : transactionMode (COMMA? transactionMode)* ;

transactionMode : ISOLATION LEVEL isolationLevel | READ (ONLY | WRITE) | NOT? DEFERRABLE ;

isolationLevel : SERIALIZABLE | REPEATABLE READ | READ (COMMITTED | UNCOMMITTED) ;

setting
  : settingName ((TO | EQUALS) settingValues | FROM {rejectUnsupported("SET FROM CURRENT");})
  | kind=TIME ZONE (LOCAL | DEFAULT | INTERVAL settingValue intervalFields? | settingValue)
  | kind=(SCHEMA | ROLE) settingValue
  | kind=NAMES (DEFAULT | settingValue)?
  | kind=SESSION AUTHORIZATION (DEFAULT | settingValue)
  | kind=XML OPTION settingValue
  ;

settingReference
  : settingName
  | kind=TIME ZONE
  | kind=TRANSACTION ISOLATION LEVEL
  | kind=SESSION AUTHORIZATION
  ;

settingName : name (DOT name)* ;

settingValues : DEFAULT | settingValue (COMMA settingValue)* ;

settingValue : number | STRING | nonReservedWord | TRUE | FALSE | ON ;

// Names. As in PostgreSQL, each kind of name allows certain categories of keywords.

qualifiedNames : qualifiedName (COMMA qualifiedName)* ;

qualifiedName : name (DOT label)* ;

functionName : identifier | functionKeyword | name (DOT label)+ ;

names : name (COMMA name)* ;

name : identifier | columnKeyword ;

nonReservedWord : identifier | columnKeyword | functionKeyword ;

label : identifier | columnKeyword | functionKeyword | reservedKeyword ;

identifier
  : WORD | QUOTED_NAME | ABORT | ADMIN | ALTER | AT | BEGIN | BLOCK | BY | CACHE | CASCADE | CHAIN
  | CHARACTERISTICS | CLOSE | COMMENT | COMMIT | COMMITTED | CONNECTION | CONSTRAINTS | CYCLE
  | DATABASE | DAY | DEALLOCATE | DEFERRED | DELETE | DISCARD | DOUBLE | DROP | ENCRYPTED
  | ESCAPE | EXECUTE | FILTER | FIRST | GRANTED | GROUPS | HOUR | IF | IMMEDIATE | INCREMENT
  | INSERT | ISOLATION | KEY | LAST | LEVEL | LOCAL | LOGGED | MATERIALIZED | MAXVALUE | MINUTE
  | MINVALUE | MONTH | NAMES | NEXT | NO | NULLS | OPTION | ORDINALITY | OVER | OWNED | OWNER
  | PARTITION | PASSWORD | PLANS | PREPARE | PRIVILEGES | RANGE | READ | REASSIGN | RECURSIVE
  | RELEASE | RENAME | REPEATABLE | RESET | RESTART | RESTRICT | REVOKE | ROLE | ROLLBACK | ROWS
  | SAVEPOINT | SCHEMA | SCHEMAS | SEARCH | SECOND | SEQUENCE | SEQUENCES | SERIALIZABLE | SESSION
  | SET | SETS | SHARE | SHOW | SIZE | SNAPSHOT | START | SYSTEM | TABLES | TEMP | TEMPORARY | TIES
  | TRANSACTION | TRUNCATE | UNCOMMITTED | UNKNOWN | UNLISTEN | UNLOGGED | UNTIL | UPDATE | VALID
  | VARYING | WITHIN | WITHOUT | WORK | WRITE | XML | YEAR | ZONE
  ;

columnKeyword
  : BETWEEN | CHAR | CHARACTER | EXISTS | EXTRACT | GROUPING | INTERVAL | NATIONAL | NCHAR
  | OPERATOR | OVERLAY | POSITION | PRECISION | ROW | SUBSTRING | TIME | TIMESTAMP | TRIM | VALUES
  ;

functionKeyword
  : FUNCTION_WORD | AUTHORIZATION | CROSS | CURRENT_SCHEMA | FULL | ILIKE | INNER | IS | ISNULL
  | JOIN | LEFT | LIKE | NATURAL | NOTNULL | OUTER | OVERLAPS | RIGHT | SIMILAR | TABLESAMPLE
  ;

reservedKeyword
  : RESERVED_WORD | ALL | AND | ANY | ARRAY | AS | ASC | ASYMMETRIC | BOTH | CASE | CAST | COLLATE
  | CREATE | CURRENT_CATALOG | CURRENT_DATE | CURRENT_ROLE | CURRENT_TIME | CURRENT_TIMESTAMP
  | CURRENT_USER | DEFAULT | DEFERRABLE | DESC | DISTINCT | ELSE | END | EXCEPT | FALSE | FETCH
  | FOR | FOREIGN | FROM | GRANT | GROUP | HAVING | IN | INTERSECT | INTO | LATERAL | LEADING
  | LIMIT | LOCALTIME | LOCALTIMESTAMP | NOT | NULL | OFFSET | ON | ONLY | OR | ORDER | PLACING
  | REFERENCES | RETURNING | SELECT | SESSION_USER | SOME | SYMMETRIC | TABLE | THEN | TO
  | TRAILING | TRUE | UNION | USER | USING | VARIADIC | WHEN | WHERE | WINDOW | WITH
  ;

// Tokens

OPEN_PAREN : '(' ;
CLOSE_PAREN : ')' ;
OPEN_BRACKET : '[' ;
CLOSE_BRACKET : ']' ;
COMMA : ',' ;
SEMICOLON : ';' ;
DOT : '.' ;
COLON : ':' ;
TYPECAST : '::' ;
ASSIGN : ':=' ;

// Tokenizer extends each of these tokens to the whole operator, and then reassigns its token type.
EQUALS : '=' ;
COMPARISON : [<>] ;
ARROW : '=>' ;
PLUS : '+' ;
MINUS : '-' ;
STAR : '*' ;
DIVIDE : [/%] ;
CARET : '^' ;
SYMBOL : [~!@#&|`?] ;

INTEGER : Digits | '0' [xX] ('_'? [0-9a-fA-F])+ | '0' [oO] ('_'? [0-7])+ | '0' [bB] ('_'? [01])+ ;
DECIMAL : Decimal ;
JUNK_AFTER_NUMBER : (Digits | Decimal) Letter (Letter | [0-9$])* ;
PARAMETER : '$' [0-9]+ ;

STRING
  : [nN]? PlainStringBody '\'' (StringContinuation PlainStringBody '\'')*
  | [eE] EscapeStringBody '\'' (StringContinuation EscapeStringBody '\'')*
  ;
UNTERMINATED_STRING : [nN]? PlainStringBody | [eE] EscapeStringBody ;
DOLLAR_QUOTE : '$' (Letter (Letter | [0-9])*)? '$' ;
BIT_STRING : [bBxX] '\'' ;
UNICODE_QUOTE : [uU] '&' ['"] ;

WORD : Letter (Letter | [0-9$])* ;
QUOTED_NAME : QuotedNameBody '"' ;
UNTERMINATED_NAME : QuotedNameBody ;

SPACE : [ \t\r\n\f\u000B]+ -> skip ;
LINE_COMMENT : '--' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' ;
UNRECOGNIZED : . ;

fragment Digits : [0-9] ('_'? [0-9])* ;
fragment Decimal : (Digits '.' Digits? | '.' Digits) Exponent? | Digits Exponent ;
fragment Exponent : [eE] [+-]? Digits ;
fragment Letter : [a-zA-Z_\u0080-\u{10FFFF}] ;
fragment PlainStringBody : '\'' (~'\'' | '\'\'')* ;
fragment EscapeStringBody : '\'' (~['\\] | '\'\'' | '\\' .)* ;
fragment QuotedNameBody : '"' (~'"' | '""')* ;
fragment StringContinuation : [ \t\f]* [\r\n] [ \t\f\r\n]* ;

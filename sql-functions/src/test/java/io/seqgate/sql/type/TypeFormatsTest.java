package io.seqgate.sql.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.seqgate.sql.error.SqlException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeFormatsTest {
  private static final TypeEnvironment UTC_ENVIRONMENT =
      new TypeEnvironment() {
        @Override
        public ZoneId getTimeZone() {
          return ZoneOffset.UTC;
        }

        @Override
        public Instant getTransactionStart() {
          return Instant.EPOCH;
        }

        @Override
        public long resolveOid(Type type, String name) {
          return name.hashCode();
        }

        @Override
        public String formatOid(Type type, long oid) {
          return Long.toString(oid);
        }
      };

  /** The expected bytes are the output of PostgreSQL 18's send functions. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bool | t | 01
          int2 | -2 | fffe
          int8 | 4294967296 | 0000000100000000
          oid | 4294967295 | ffffffff
          regclass | 16384 | 00004000
          char | S | 53
          text | é | c3a9
          numeric | -12345.6780 | 0003000140000004000109291a7c
          numeric | 0.00 | 0000000000000002
          numeric | 100000000 | 00010002000000000001
          numeric | 0.00001 | 0001fffe0000000503e8
          float4 | 1.5 | 3fc00000
          float8 | -0.1 | bfb999999999999a
          date | 1999-12-31 | ffffffff
          time | 01:02:03.5 | 00000000ddf019e0
          timestamp | 1970-01-01 00:00:00 | fffca2fec4c82000
          timestamptz | 2024-02-29 12:00:00.000001+00 | 0002b582c4781001
          timestamptz | infinity | 7fffffffffffffff
          interval | 1 year 2 days -00:00:03 | ffffffffffd23940000000020000000c
          inet | 127.0.0.1 | 022000047f000001
          inet | ::1 | 0380001000000000000000000000000000000001
          _int8 | {1,NULL} | 0000000100000001000000140000000200000001000000080000000000000001ffffffff
          _text | {} | 000000000000000000000019
          oidvector | 23 25 | 00000001000000000000001a000000020000000000000004000000170000000400000019
          """)
  void binaryFormatMatchesPostgresql(String typeName, String text, String hex) {
    Type type = Type.findByName(typeName);
    assertThat(HexFormat.of().formatHex(encodeBinary(type, type.parseText(text, UTC_ENVIRONMENT))))
        .isEqualTo(hex);
    assertThat(
            type.formatText(
                type.readParameter(HexFormat.of().parseHex(hex), true, UTC_ENVIRONMENT),
                UTC_ENVIRONMENT))
        .isEqualTo(text);
  }

  @Test
  void encodeRecordIncludesFieldTypeOids() {
    RecordValue record = new RecordValue(List.of(Type.INT8, Type.TEXT), Arrays.asList(1L, null));
    assertThat(HexFormat.of().formatHex(encodeBinary(Type.RECORD, record)))
        .isEqualTo("000000020000001400000008000000000000000100000019ffffffff");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int8 | true | 00000001 | 08P01
          int4 | true | 0000000000000001 | 22P03
          text | true | 61ff | 22021
          text | false | c3 | 22021
          text | false | 610062 | 22021
          int4 | false | 78 | 22P02
          int2 | false | 3939393939 | 22003
          numeric | true | 00000000c0000000 | 0A000
          numeric | true | 00017fff000000000001 | 22003
          date | true | 7fffffff | 22008
          _int4 | true | 000000010000000000000014 | 42804
          _int4 | true | 0000000100000000000000177fffffff00000001 | 54000
          _int4 | true | 00000001000000000000001700000001000000017fffffff | 22P03
          """)
  void readInvalidParameterThrows(
      String typeName, boolean binary, String hex, String expectedSqlState) {
    assertThatExceptionOfType(SqlException.class)
        .isThrownBy(() ->
            Type.findByName(typeName)
                .readParameter(HexFormat.of().parseHex(hex), binary, UTC_ENVIRONMENT))
        .satisfies(e -> assertThat(e.getSqlState().getCode()).isEqualTo(expectedSqlState));
  }

  @Test
  void numbersAndArraysRoundTripInTextAndBinary() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      BigInteger digits = new BigInteger(random.nextInt(120), random);
      assertRoundTrips(Type.NUMERIC, new BigDecimal(i % 2 == 0 ? digits : digits.negate(), i % 30));
      assertRoundTrips(Type.FLOAT8, Double.longBitsToDouble(random.nextLong() & ~(1L << 52)));
      assertRoundTrips(
          Type.INTERVAL, new Interval(random.nextInt(), random.nextInt(), random.nextInt()));
      assertRoundTrips(
          Type.TEXT.getArrayType(),
          Arrays.asList(generateRandomText(random), null, generateRandomText(random)));
    }
  }

  @Test
  void readRandomInputReturnsValueOrThrowsSqlException() {
    Random random = new Random(2);
    int acceptedCount = 0;
    for (Type type : Type.listAll()) {
      for (int i = 0; i < 500; i++) {
        byte[] bytes = new byte[random.nextInt(20)];
        random.nextBytes(bytes);
        try {
          Object value =
              i % 2 == 0
                  ? type.readParameter(bytes, true, UTC_ENVIRONMENT)
                  : type.parseText(generateRandomText(random), UTC_ENVIRONMENT);
          assertThat(type.compare(value, value)).isZero();
          type.formatText(value, UTC_ENVIRONMENT);
          acceptedCount++;
        } catch (SqlException e) {
          assertThat(e.getMessage()).isNotBlank();
        }
      }
    }
    assertThat(acceptedCount).isGreaterThan(1000);
  }

  private static void assertRoundTrips(Type type, Object value) {
    assertThat(type.parseText(type.formatText(value, UTC_ENVIRONMENT), UTC_ENVIRONMENT))
        .isEqualTo(value);
    assertThat(type.readParameter(encodeBinary(type, value), true, UTC_ENVIRONMENT))
        .isEqualTo(value);
  }

  private static byte[] encodeBinary(Type type, Object value) {
    return type.getCodec().encodeBinary(type, value, UTC_ENVIRONMENT);
  }

  private static String generateRandomText(Random random) {
    String[] fragments =
        "{|}|,|\"|\\| |NULL|1|99999999999|-|.|:|e|x|2024-01-01|12:30|days".split("\\|", -1);
    return random
        .ints(random.nextInt(6), 0, fragments.length)
        .mapToObj(i -> fragments[i])
        .collect(Collectors.joining());
  }
}

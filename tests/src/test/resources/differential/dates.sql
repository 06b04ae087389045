SET TimeZone = 'Europe/Berlin';
SELECT now() = current_timestamp, now() = transaction_timestamp(), current_date = now()::date, localtimestamp = now()::timestamp, clock_timestamp() >= now();
SELECT date '2024-02-28' + 2, 1 + date '2024-12-31', date '2024-03-01' - 1, date '2024-03-01' - date '2023-03-01', date '2024-01-31' + interval '1 month', time '23:30' + interval '1 hour';
SELECT timestamptz '2024-03-30 12:00' + interval '1 day', timestamptz '2024-03-30 12:00' + interval '24 hours', timestamp '2024-03-01' - interval '1 sec';
SELECT timestamptz '2024-04-01' - timestamptz '2024-03-30', timestamp '2024-01-01' - timestamp '2024-01-02 03:00', date '2024-01-01' < timestamptz '2024-01-01 00:01';
SELECT interval '1 day' + interval '-2 hours', -interval '1 mon 2 days', interval '1 mon' * 1.5, 3 * interval '20 min', interval '1 day' / 3;
SELECT interval '1 day' / 0;
SELECT timestamp '2024-01-01' + interval '100000000 years';
SELECT timestamptz '2024-07-01 12:00Z' AT TIME ZONE 'Asia/Tokyo', timestamp '2024-07-01 12:00' AT TIME ZONE 'utc', to_timestamp(1700000000.5), make_date(2024, 2, 29);
SELECT now() AT TIME ZONE 'Nowhere';
SELECT make_date(2023, 2, 29);
SELECT extract(year FROM t), extract(quarter FROM t), extract(month FROM t), extract(week FROM t), extract(day FROM t), extract(dow FROM t), extract(isodow FROM t), extract(doy FROM t), extract(isoyear FROM t), extract(century FROM t) FROM (VALUES (date '2023-01-01')) v(t);
SELECT extract(hour FROM t), extract(minute FROM t), extract(second FROM t), extract(milliseconds FROM t), extract(microseconds FROM t), extract(epoch FROM t), extract(timezone FROM t), date_part('year', t) FROM (VALUES (timestamptz '2024-07-01 12:34:56.789')) v(t);
SELECT extract(epoch FROM i), extract(year FROM i), extract(month FROM i), extract(day FROM i), extract(hour FROM i), extract(second FROM i) FROM (VALUES (interval '14 mons 3 days 25:00:01.5')) v(i);
SELECT extract(fortnight FROM now());
SELECT extract(epoch FROM time '01:00:01'), extract(hour FROM time '13:00'), date '2024-01-01' + time '10:00', time '10:00' - time '11:30';
SELECT extract(year FROM time '10:00');
SELECT unit, date_trunc(unit, timestamptz '2024-08-15 12:34:56.7891') FROM unnest('{milliseconds,second,minute,hour,day,week,month,quarter,year,decade,century}'::text[]) unit;
SELECT template, to_char(timestamptz '2024-03-05 14:07:09.012345', template) FROM unnest(ARRAY[
  'YYYY', 'YY', 'yyyy-mm-dd', 'YYYYMMDD', 'YYMMDDHH24MISS', 'YYYY"Q"Q', 'IYYY-"W"IW-ID', 'DDD', 'WW W D', 'J', 'CC',
  'HH12:MI AM', 'HH:MI:SS.MS pm', 'US FF1 FF4', 'SSSS', 'FMDD/FMMM/YY', 'FMDDth', 'DDTH', 'Mon MON mon', 'Month|', 'FMMonth', 'Dy DAY|', 'FMDay', 'RM|', 'FMrm',
  'TZ tz OF TZH:TZM', '"INV-"YYYY"-"', '"a\"b" \"', '']) template;
SELECT to_char(date '2021-01-01', 'IYYY IW YYYY'), to_char(timestamp '2024-01-11 00:00', 'FMDDth HH12 AM');
RESET TimeZone;

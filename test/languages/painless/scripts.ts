/** The document that every script below starts from. */
export const DOCUMENT =
  '{"i":7,"neg":-3,"d":2.5,"w":4.0,"long":5000000000,"big":9007199254740993,"s":"Hello, World","c":"H","n":null,' +
  '"t":true,"l":[3,1,2],"names":["pear","fig","apple","fig"],"m":{"zeta":1,"k":"v","alpha":2,"z":null},' +
  '"when":"2026-03-28T23:30:15.123456+01:00"}'

export const PARAMS = { table: { a: { tags: ['x'] }, '1': 'one' }, scale: 1000 }

/** A bare expression is stored in `ctx.r`. */
export const asScript = (source) => (source.includes('ctx.r') ? source : `ctx.r = ${source}`)

const lines = (text) => text.trim().split('\n')

/** Scripts by subject. OpenSearch's answer to each is in answers.json, and the service tests check that it still is. */
export const SCRIPTS = {
  arithmetic: lines(`
[2147483647 + 1, ctx.i * 1000000000, -2147483648 / -1, ctx.neg / 2, ctx.neg % 2, 1 << 33, -8 >>> 28, ~ctx.i]
[Long.MAX_VALUE + 1, ctx.big * 3, ctx.big / 2, ctx.big % 10, ctx.long * ctx.long, 1L << 62, -1L >>> 1, ctx.big & 255]
float f = 1.1f; ctx.r = [f + 2.2f, f * 1.1, f / 3, ctx.i / 2.0, ctx.w * 2, 1.0e10, ctx.i % 2.5, -ctx.w, 0x1A, 017]
'' + 1.0 / 0 + ' ' + 0.0 / 0 + ' ' + 1e7 + ' ' + 1e-4 + ' ' + -0.0 + ' ' + 1e10f + ' ' + 100.0f
[(int) 3e10, (long) -2.9, (int) ctx.big, (byte) 200, (short) 70000, (double) ctx.i, (float) ctx.d, (long) 1e19]
ctx.i / 0
ctx.long % 0
ctx.n + 1
int x = ctx.d; ctx.r = x
long x = ctx.i; double y = x; float z = 3; ctx.r = [x * 1000000000, y, z]
byte b = 1; b += 200; int i = 7; i /= 2.0; def d = 1; d += 1.5; ctx.i *= 1.5; ctx.r = [b, i, d, ctx.i]
int i = 0; ctx.r = [i++, i++, ++i, i--, ctx.l[0]++, --ctx.l[0], ctx.m.zeta <<= 3]
[(ctx.t ? 1 : 2.0) / 2, ctx.t ? 1 : 2.0, true & ctx.t, ctx.t ^ true, 1 + 2 + 'a' + 1 + 2]
[ctx.i == 7L, ctx.w == 4, ctx.i.equals(7L), ctx.i === 7, ctx.big == 9007199254740992L, ctx.l == [3, 1, 2], ctx.m != [:]]
[Math.max(1, 2), Math.abs(ctx.neg), Math.round(-2.5), Math.round(1e30), Math.pow(10, 9), Math.rint(2.5), Math.log10(1000)]
char c = (char) 'a'; c++; ctx.r = [c + 1, '' + c, (String) c, (int) c, c > 97, ctx.s.charAt(0) == 72]
double d = ctx.d; ctx.top = d > 5 ? d : 0; ctx.m.a = d > 5 ? d : 0; ctx.m['b'] = ctx.n ?: (d > 5 ? d : 0); ctx.l.add(d > 5 ? d : 0); ctx.s += d > 5 ? d : 0; ctx.r = [ctx.top, ctx.m, ctx.l, ctx.s]
def last(boolean t) { t ? 1 : 2.0 } def returned(boolean t) { return t ? 1 : 2.0 } List l = []; l.add(ctx.t ? 1 : 2.0); ctx.r = [last(true), returned(true), l, (ctx.t ? 1 : 2.0).toString()]
`),
  numbers: lines(`
[Integer.parseInt('-12'), Integer.parseInt('ff', 16), Long.parseLong('9223372036854775807'), Long.decode('0x1F'), Integer.decode('-010')]
Integer.parseInt('2147483648')
Integer.parseInt(' 1')
Long.parseLong('0x10')
[Integer.toHexString(-1), Long.toHexString(ctx.big), Integer.toBinaryString(5), Long.toString(35, 36), Long.parseUnsignedLong('ffffffffffffffff', 16)]
[Double.parseDouble(' 1e3 '), Float.parseFloat('1.1'), Boolean.parseBoolean('TRUE'), Double.isNaN(ctx.d), Integer.MIN_VALUE, Integer.bitCount(255)]
[ctx.d.intValue(), ctx.i.longValue(), ctx.i.doubleValue(), ctx.w.toString(), ctx.i.compareTo(9), Integer.valueOf(3), Integer.reverseBytes(1)]
[ctx.i instanceof Integer, ctx.long instanceof Long, ctx.w instanceof Double, ctx.n instanceof Object, ctx.l instanceof Collection, ctx.s instanceof CharSequence]
[Character.isDigit(ctx.s.charAt(0)), Character.digit((char) 'f', 16), '' + Character.toLowerCase(ctx.s.charAt(0)), Character.isWhitespace(ctx.s.charAt(6))]
new BigInteger('ffffffffffffffffff', 16).add(BigInteger.ONE).shiftRight(4).toString()
new BigDecimal('2.675').multiply(BigDecimal.TEN).subtract(BigDecimal.valueOf(0.5)).setScale(1, RoundingMode.HALF_EVEN).toString()
def o = ''; for (def b : Base64.getDecoder().decode('/4AB')) o += String.format('%02X', new def[] {b}); ctx.r = [o, String.format('%x', new def[] {Short.parseShort('-2')})]
def b = Base64.getDecoder().decode('/4AB'); ctx.r = [b[0] & 255, b[1] == -128, '' + b[0], b[0] instanceof Byte, b[0].intValue(), b[0] < b[2], b[0].equals(-1), b[0] >>> 4, b[0]]
byte[] b = new byte[2]; b[0] = (byte) 255; b[1] += 200; b[1]++; ctx.r = Base64.getEncoder().encodeToString(b)
def b = Byte.parseByte('7f', 16); b++; def s = ctx.i.shortValue(); s *= 10000; ctx.r = [b, s, Byte.MAX_VALUE + 1, Short.MIN_VALUE]
def b = new BigInteger('5'), c = new BigDecimal('1.5'); ctx.r = [b instanceof Number, c instanceof Number, b.floatValue(), c.intValue()]
[new BigDecimal('100').stripTrailingZeros().toString(), new BigDecimal('0.00000001').toString(), BigDecimal.valueOf(1e10).toString(), new BigDecimal('1e3').movePointLeft(1).toString(),new BigDecimal('1e3').movePointRight(1).toString(),new BigDecimal('1234').setScale(-2,RoundingMode.UP).toString(),new BigDecimal('0.00').stripTrailingZeros().toString(),new BigDecimal('0e3').toPlainString(), new BigDecimal('1e3').toPlainString()]
[Integer.parseInt('١٢'), Integer.parseInt('１２',16), Character.digit('٣'.charAt(0),10), Character.getNumericValue('３'.charAt(0)), Character.digit('Ａ'.charAt(0),16)]
[new BigInteger('１２').toString(), new BigDecimal('１２.５').toString()]
[new BigDecimal('1e3').add(BigDecimal.ONE).toString(), new BigDecimal('1e3').intValue(), new BigDecimal('-12e3').multiply(new BigDecimal('1.5')).toString(), new BigDecimal('0.000001').toString(), new BigDecimal('0e-8').toString()]
`),
  strings: lines(String.raw`
[ctx.s.substring(7), ctx.s.indexOf('o', 5), ctx.s.lastIndexOf('o'), ctx.s.replace('l', '$&'), ctx.s.replace('', '-'), '  a '.trim()]
ctx.s.substring(5, 2)
ctx.s.contains(1)
[Arrays.asList('a,,b,'.splitOnToken(',')), Arrays.asList('a,b,c'.splitOnToken(',', 2)), ''.splitOnToken(',').length]
[ctx.s.compareTo('Hello'), 'a'.compareToIgnoreCase('B'), 'straße'.equalsIgnoreCase('STRASSE'), ctx.s.hashCode(), ctx.s.empty, ctx.s.toUpperCase(Locale.ROOT)]
[ctx.s.sha1(), 'é'.encodeBase64(), 'w6k='.decodeBase64(), Base64.getUrlEncoder().encodeToString(Base64.getDecoder().decode('+/8='))]
'not base64!'.decodeBase64()
String.format('%s|%5d|%-5d|%05d|%,d|%x|%08X|%b|%%', new def[] {ctx.l, 1, 2, -3, ctx.long, -1, 255L, null})
String.format('%.2f|%.0f|%8.3f|%e|%.2s|%2$s', new def[] {2.675, 0.5, -1.0005, 12345.678, 'abc'})
String.format('%d', new def[] {1.5})
def b = new StringBuilder('abc'); b.insert(1, 2.0).append(ctx.n).deleteCharAt(0).reverse(); b.setCharAt(0, (char) 'X'); b.setLength(5); ctx.r = b.toString()
def t = new StringTokenizer('a b,,c', ' ,'); def o = [t.countTokens()]; while (t.hasMoreTokens()) o.add(t.nextToken()); ctx.r = o
[String.valueOf(['zeta': 1, 'k': [2.0], 'alpha': null]), String.join('+', ctx.names), new StringJoiner(',', '<', '>').add('a').add('b').toString(), 'it\'s \\']
int n = 0; for (char c : ctx.s.toCharArray()) { if (Character.isUpperCase(c)) n++; } ctx.r = [n, ctx.s.chars().filter(c -> c == 108).count()]
[String.format(Locale.GERMANY, '%,.2f %s', new def[] {1234.5, 0.5}), 'TITLE'.toLowerCase(Locale.forLanguageTag('tr'))]
`),
  regexes: lines(String.raw`
[ctx.s =~ /wor/i, ctx.s ==~ /Hello/, ctx.s ==~ /H.*d/, 'a/b' =~ /\//, ctx.i / 2 / 1]
def m = /(?<a>o)(x)?(.)/.matcher(ctx.s); def o = []; while (m.find()) o.add([m.namedGroup('a'), m.group(2), m.start(), m.end(3), m.start(2)]); ctx.r = o
/x/.matcher('a').group(0)
[/(l+)/.matcher(ctx.s).replaceAll('<$1>'), /l/.matcher(ctx.s).replaceFirst('L'), ctx.s.replaceAll(/[aeo]/, m -> m.group().toUpperCase())]
[Arrays.asList(/,/.split('a,b,,')), Arrays.asList(/,/.split('a,b,,', -1)), /a|ab/.matcher('ab').matches()]
ctx.n =~ /a/
def m = /b/.matcher('aba'); ctx.r = [m.lookingAt(), m.find(), m.find(), m.find()]
`),
  collections: lines(`
ctx.l.add(0, 9); ctx.l.remove(1); ctx.l.addAll(ctx.l); ctx.l[-1] = 0; ctx.r = [ctx.l, ctx.l.0, ctx.l.length, ctx.l.indexOf(1), ctx.l.contains(1L)]
ctx.l[3]
for (x in ctx.l) ctx.l.add(1); ctx.r = 1
def it = ctx.names.iterator(); while (it.hasNext()) { if (it.next() == 'fig') it.remove(); } ctx.r = ctx.names
ctx.names.sort((a, b) -> b.length() - a.length()); ctx.l.subList(1, 3).clear(); ctx.r = [ctx.names, ctx.l]
Collections.sort(ctx.names); Collections.reverse(ctx.l); ctx.r = [ctx.names, ctx.l, Collections.max(ctx.l), Collections.frequency(ctx.names, 'fig')]
[new ArrayList(new HashSet(ctx.names)), new ArrayList(new LinkedHashSet(ctx.names)), new ArrayList(new HashSet([100, 17, 3]))]
def o = [], m = ['zeta': 1, 'k': 2, 'alpha': 3]; for (e in m.entrySet()) o.add(e.key + '=' + e.getValue()); m.forEach((k, v) -> o.add(k)); ctx.r = o
def m = [:]; for (int i = 0; i < 30; i++) m['key' + i] = i; ctx.r = new ArrayList(m.values())
def m = [1: 'int', 1L: 'long', '1': 'text', null: 'none']; ctx.r = [m[1], m.get(1L), m['1'], m[ctx.n], m.size(), m[2]]
[params.table[1], params.table['1'], params.table.get(ctx.n), params.scale * ctx.d, params.missing]
ctx.m.merge('zeta', 5, (a, b) -> a + b); ctx.m.computeIfAbsent('new', k -> []).add(1); ctx.m.compute('k', (k, v) -> null); ctx.m.putIfAbsent('z', 0); ctx.r = ctx.m
ctx.m.keySet().removeIf(k -> k.startsWith('z')); for (e in ctx.m.entrySet()) e.setValue([e.getValue()]); ctx.r = [ctx.m, ctx.m.size(), ctx.m.getOrDefault('z', 0)]
def m = new TreeMap(); m.putAll(ctx.m); def s = new TreeSet(); s.addAll(ctx.names); ctx.r = [m.toString(), s.toString(), s.first()]
def s = new Stack(), q = new ArrayDeque(); for (x in ctx.l) { s.push(x); q.push(x); q.offer(0) } ctx.r = [s.pop(), s.peek(), q.pop(), q.pollLast(), q.size(), ctx.getByPath('l.1'), ctx.getByPath('m.x', 0)]
[ctx.l.containsAll([1, 3]), ctx.l.join('-'), ctx.l.findAll(x -> x > 1), ctx.l.any(x -> x > 2), ctx.l.sum(), ctx.names.groupBy(x -> x.substring(0, 1))]
int[][] grid = new int[2][3]; grid[1][2] += 4; String[] parts = new String[] {'a', null}; ctx.r = [grid[1][2], grid[0].length, parts[1], parts instanceof List]
ctx.remove('i'); ctx.r = [ctx.containsKey('i'), ctx.containsKey('n'), ctx.i, ctx.n?.a?.b, ctx.n ?: 'else', ctx.n?.length()]
ctx.n?.a.b
ctx.s.field
ctx.m.empty = 1; ctx.r = [ctx.m.empty, ctx.m['empty'], [:].empty, ctx.n?.empty, ctx.empty, ctx.l.empty]
def o = []; for (c in [new LinkedList(), new Stack(), new LinkedHashMap(), new TreeMap(), new TreeSet(), ctx.l, ctx.m]) o.add([c instanceof ArrayList, c instanceof Queue, c instanceof HashMap, c instanceof LinkedHashMap, c instanceof AbstractSet]); ctx.r = o
[ctx.l.findResult(x -> 6 / (x - 1)), ctx.names.groupBy(x -> x.substring(0, 1)).toString()]
def part = ctx.l.subList(0, 2); part.remove(0); part.clear(); ctx.r = ctx.l
def l=[4,3,2,1]; l.subList(1,3).sort(null); ctx.r=l
def l=[4,3,2,1]; def s=l.subList(1,3); s.remove(0); s.add(9); s[0]=7; ctx.r=[l,s]
def l=[4,3,2,1]; def s=l.subList(1,3); l[1]=8; ctx.r=s
ctx.l = ctx.l.subList(0,2); ctx.l.add(5); ctx.r=ctx.l
def l=[9,8,7,6,5,4]; def s=l.subList(1,5); s.subList(1,3).clear(); s.add(0,1); s.addAll([2,3]); Collections.reverse(s); s.removeIf(x -> x == 8); ctx.r=[l,s,s.size(),s.contains(1),s==[3,2,5,1],'' + s]
def l=[1,2,3]; l.subList(1,1).add(0); l.subList(0,3).addAll(1,[7,8]); ctx.r=l
def m=new LinkedHashMap(); m.b=1; m['7']=2; m.a=3; m.remove('b'); m.b=4; ctx.r=new ArrayList(m.keySet())
def m=new TreeMap((a,b)->a.compareToIgnoreCase(b)); m.get('b'); m.put('B',1); m['b']=2; m.put('a',3); m.remove('A'); m.put('A',4); ctx.r=[m.toString(),m.size(),m.containsKey('a')]
def s=new TreeSet(String::compareToIgnoreCase); s.addAll(['b','A','a','B','c']); s.remove('C'); ctx.r=new ArrayList(s)
new ArrayList([503,200,404,200].groupBy(x -> '' + x).keySet())
def a='b,a'.splitOnToken(','); Collections.sort(Arrays.asList(a)); ctx.r=a[0]
`),
  streams: lines(`
ctx.names.stream().distinct().sorted().skip(1).map(String::toUpperCase).collect(Collectors.joining(', ', '[', ']'))
ctx.names.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
ctx.names.stream().collect(Collectors.toMap(x -> x, x -> 1))
ctx.m.entrySet().stream().filter(e -> e.getValue() != null).collect(Collectors.toMap(e -> e.getKey(), e -> e.getValue()))
[ctx.l.stream().mapToInt(x -> x).sum(), ctx.l.stream().mapToDouble(x -> x).average().getAsDouble(), ctx.l.stream().reduce(1, (a, b) -> a * b)]
[[1, 0].stream().map(x -> 6 / x).findFirst().get(), [].stream().findFirst().orElse('none'), Optional.ofNullable(ctx.s).map(String::length).get()]
ctx.names.stream().sorted(Comparator.comparing(String::length).reversed()).limit(2).collect(Collectors.toList())
[[ctx.l, [9]].stream().flatMap(x -> x.stream()).collect(Collectors.toList()), IntStream.range(0, 4).sum(), Stream.of(ctx.s.splitOnToken(',')).count()]
def seen = []; ctx.l.forEach(seen::add); ctx.r = seen.stream().collect(Collectors.toCollection(ArrayList::new))
def l = [0.1, 0.2, 0.3]; ctx.r = [l.stream().mapToDouble(x -> x).sum(), l.stream().collect(Collectors.averagingDouble(x -> x)), l.sum(), '' + [1.0 / 0, 1.0].stream().mapToDouble(x -> x).sum()]
[[].stream().mapToDouble(x -> x).average().orElse(0), [].stream().mapToLong(x -> x).max().orElse(1) + 2147483647, ctx.l.stream().mapToDouble(x -> x).reduce(0, (a, b) -> 1)]
`),
  statements: lines(`
long fact(int n) { n < 2 ? 1 : n * fact(n - 1) } ctx.r = fact(21)
boolean odd(def x) { return x % 2 == 1 } ctx.r = ctx.l.stream().filter(this::odd).count()
void prune(Map m) { m.values().removeIf(v -> v == null) } prune(ctx.m); prune(ctx); ctx.r = [ctx.m, ctx.containsKey('n')]
int twice(int x) { x * 2 } ctx.r = twice(ctx.s)
int n = 0; for (int i = 0; ; i++) { if (i % 2 == 0) continue; else if (i > 7) break; n += i } do { n++ } while (n < 3); ctx.r = n
try { Integer.parseInt('x') } catch (NullPointerException e) { ctx.r = 1 } catch (IllegalArgumentException e) { ctx.r = e instanceof NumberFormatException }
try { throw new Exception('stop') } catch (Exception e) { ctx.r = e.getMessage() }
try { ctx.l[9].x = 1 } catch (NumberFormatException e) { ctx.r = 1 }
String s = ctx.i; ctx.r = s
/* a */ java.util.List l = ctx.l; Map.Entry e; int a = 1, b; ctx.r = [l, e, a, b] // b
ctx._index = 'other'; ctx['_id'] = 'k'; ctx.put('_routing', 'r'); ctx.r = ctx._index + ctx.get('_id')
params.scale = 1; ctx.r = 1
`),
  times: lines(`
ZonedDateTime.parse(ctx.when)
def z = ZonedDateTime.parse(ctx.when).withZoneSameInstant(ZoneId.of('Europe/Paris')); ctx.r = [z.plusDays(1).toString(), z.plusHours(24).toString(), z.minusMonths(1).toString(), z.plusYears(2).withNano(0).toString()]
def z = ZonedDateTime.parse(ctx.when); ctx.r = [z.year, z.getMonthValue(), z.getDayOfYear(), z.getNano(), '' + z.getDayOfWeek(), z.getMonth().getValue(), z.toEpochSecond(), z.getOffset().getTotalSeconds(), z.getLong(ChronoField.MILLI_OF_SECOND)]
def a = ZonedDateTime.parse('2024-01-31T10:00:00Z'), b = ZonedDateTime.parse(ctx.when); ctx.r = [ChronoUnit.NANOS.between(a, b), ChronoUnit.DAYS.between(b, a), a.until(b, ChronoUnit.MONTHS), a.isBefore(b), a.plusMonths(1).toString()]
def i = Instant.ofEpochMilli(-1); ctx.r = [i.toString(), i.getEpochSecond(), i.plus(1, ChronoUnit.DAYS).truncatedTo(ChronoUnit.HOURS).toString(), Instant.ofEpochSecond(5, 1000).toString(), i.atZone(ZoneOffset.UTC).toString(), ZonedDateTime.ofInstant(i, ZoneId.of('UTC')).toString()]
def d = Duration.between(Instant.parse('2026-01-01T00:00:00.5Z'), Instant.parse('2026-01-02T01:01:00Z')); ctx.r = [d.toString(), d.toMillis(), d.negated().toString(), d.negated().getSeconds(), Duration.parse('PT1H0.25S').toNanos(), Duration.ZERO.toString()]
LocalDateTime.parse('11/09/2026 08:05', DateTimeFormatter.ofPattern('dd/MM/yyyy HH:mm')).atZone(ZoneId.of('America/New_York')).format(DateTimeFormatter.ISO_OFFSET_DATE_TIME)
ZonedDateTime.parse('2026-09-11T08:00:00', DateTimeFormatter.ISO_LOCAL_DATE_TIME.withZone(ZoneId.of('+02:00'))).toInstant().toString()
ZonedDateTime.parse('2026-09-11T08:00:00')
try { LocalDate.parse('2026-02-30') } catch (DateTimeParseException e) { ctx.r = 'refused' }
[LocalDate.of(2024, 2, 29).plusYears(1).toString(), LocalDate.parse('2026-09-11').atStartOfDay().toString(), LocalTime.parse('01:02:03').toNanoOfDay(), LocalTime.of(23, 0).plusHours(2).toString()]
[DateTimeFormatter.ofPattern('EEE d MMM yy').withZone(ZoneOffset.ofHours(-5)).format(Instant.EPOCH), Instant.from(DateTimeFormatter.ISO_OFFSET_DATE_TIME.parse(ctx.when)).toEpochMilli(), OffsetDateTime.parse(ctx.when).toLocalDate().toString()]
def f = new SimpleDateFormat('yyyy-MM-dd HH:mm:ss'); f.setTimeZone(TimeZone.getTimeZone('Asia/Tokyo')); ctx.r = [f.parse('2026-09-11 08:00:00').getTime(), f.format(new Date(0)), new Date(5)]
[ZoneId.of('PST', ZoneId.SHORT_IDS).getId(), ZoneId.getAvailableZoneIds().contains('Asia/Kolkata'), ZoneId.getAvailableZoneIds().contains('PDT')]
def t = LocalDateTime.parse('2026-01-01T08:00'); ctx.r = [t.format(DateTimeFormatter.ISO_DATE_TIME), t.toLocalDate().format(DateTimeFormatter.ISO_DATE), t.format(DateTimeFormatter.ofPattern("HH:mm[XXX]")), t.toLocalDate().format(DateTimeFormatter.ofPattern("yyyy[ 'at' HH[:mm]][-MM]")), ZonedDateTime.parse(ctx.when).format(DateTimeFormatter.BASIC_ISO_DATE)]
LocalDateTime.parse('2026-01-01T08:00').format(DateTimeFormatter.ISO_OFFSET_DATE_TIME)
LocalDate.parse('2026-01-01').format(DateTimeFormatter.ofPattern('yyyy HH'))
def f = DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneId.of('Asia/Tokyo')); ctx.r = [ZonedDateTime.parse(ctx.when, f).toString(), OffsetDateTime.parse(ctx.when, f).toString(), ZonedDateTime.parse(ctx.when + '[Europe/Paris]', f).toString()]
def o = [], f = new SimpleDateFormat('yyyy-MM-dd'); for (id in ['PST', 'GMT+2', '+02:00', 'CEST', 'Japan']) { f.setTimeZone(TimeZone.getTimeZone(id)); o.add(f.parse('2026-07-01').getTime()); } ctx.r = o
[new SimpleDateFormat('HH:mm:ss').parse('01:02:03').getTime(), new SimpleDateFormat('ddMMyy').parse('010799').getTime(), new SimpleDateFormat('ddMMyy').parse('010725').getTime(), new SimpleDateFormat('z').format(new Date(0))]
['Japan', 'EST5EDT', 'UTC', 'EST', 'Z', 'europe/paris'].stream().filter(id -> ZoneId.getAvailableZoneIds().contains(id)).collect(Collectors.toList())
def f=DateTimeFormatter.ofPattern('YYYY-ww-e W'); ctx.r=['2026-01-04','2026-12-27','2027-01-01'].stream().map(d->LocalDate.parse(d).format(f)).collect(Collectors.toList())
def o=[]; for (l in [Locale.ROOT,Locale.US,Locale.ENGLISH,Locale.UK,Locale.GERMAN,Locale.GERMANY,Locale.FRENCH,Locale.JAPANESE]) o.add(LocalDate.parse('2027-01-03').format(DateTimeFormatter.ofPattern('YYYY-ww-e W',l))); ctx.r=o
def o=[]; for (l in ['en-AU','en-CA','en-IN','pt-BR','pt-PT','ru-RU','zh-CN','ja-JP','ar-EG','es-ES','es-MX','tr-TR','nl-NL','he-IL','en-IE','fa-IR']) for (d in ['2027-01-01','2027-01-03','2026-12-28']) o.add(LocalDate.parse(d).format(DateTimeFormatter.ofPattern('YYYY-ww-e W',Locale.forLanguageTag(l)))); ctx.r=o
new SimpleDateFormat('YYYY-ww W').format(new Date(1798934400000L))
LocalDate.parse('2027-01-3',DateTimeFormatter.ofPattern('YYYY-ww-e')).toString()
def a=ZonedDateTime.parse('2026-01-01T01:00:00+01:00'), b=ZonedDateTime.parse('2026-01-01T00:00:00Z'); ctx.r=[a.compareTo(b),b.compareTo(a), a.isEqual(b), a.toOffsetDateTime().compareTo(b.toOffsetDateTime()), b.plusDays(5).compareTo(b),b.plusNanos(7).compareTo(b), b.withZoneSameInstant(ZoneId.of('UTC')).compareTo(b)]
def a=LocalDateTime.parse('2026-01-01T00:00'); ctx.r=[a.plusDays(5).compareTo(a), a.plusYears(3).compareTo(a), a.plusHours(3).compareTo(a), a.toLocalDate().plusMonths(4).compareTo(a.toLocalDate()), a.toLocalTime().plusHours(3).compareTo(a.toLocalTime()), Instant.ofEpochMilli(5).compareTo(Instant.EPOCH),Instant.ofEpochMilli(5000).compareTo(Instant.EPOCH), new Date(9).compareTo(new Date(1)), Duration.ofMillis(5).compareTo(Duration.ZERO),Duration.ofSeconds(5).compareTo(Duration.ZERO)]
def a=LocalDate.parse('2026-01-31'); ctx.r=[a.plusDays(1).compareTo(a), a.atStartOfDay().plusDays(1).compareTo(a.atStartOfDay()), ZonedDateTime.parse('2026-01-01T00:00Z').toOffsetDateTime().plusNanos(7).compareTo(ZonedDateTime.parse('2026-01-01T00:00Z').toOffsetDateTime()),ZonedDateTime.parse('2026-01-01T00:00Z').toOffsetDateTime().plusDays(7).compareTo(ZonedDateTime.parse('2026-01-01T00:00Z').toOffsetDateTime()), OffsetDateTime.parse('2026-01-01T00:00Z').plusDays(7).compareTo(OffsetDateTime.parse('2026-01-01T00:00+01:00')), LocalTime.of(1,1,1,9).compareTo(LocalTime.of(1,1,1,1))]
def o=[]; for (z in ['PST','PDT']) o.add(ZonedDateTime.parse('2026-11-01 01:30 '+z, DateTimeFormatter.ofPattern('yyyy-MM-dd HH:mm z')).toString()); ctx.r=o
def o=[]; for (z in ['Asia/Shanghai','Europe/Moscow','Asia/Jerusalem','Europe/Dublin','Asia/Singapore','Asia/Hong_Kong']) for (m in ['01','07']) o.add(ZonedDateTime.parse('2026-'+m+'-01T00:00Z').withZoneSameInstant(ZoneId.of(z)).format(DateTimeFormatter.ofPattern('z'))); ctx.r=o
ZonedDateTime.parse('2026-07-01 12:00 Pacific Standard Time', DateTimeFormatter.ofPattern('yyyy-MM-dd HH:mm zzzz')).toString()
new SimpleDateFormat('M/d/y').parse('1/2/26').getTime()
def o=[]; for (z in ['PST','PDT','EST','CST','MDT','WET','CET','CEST','EET','AEDT','NZST']) for (m in ['01','07']) o.add(ZonedDateTime.parse('2026-'+m+'-01 12:00 '+z, DateTimeFormatter.ofPattern('yyyy-MM-dd HH:mm z')).toString()); ctx.r=o
[new SimpleDateFormat('yyyy-MM-dd z').parse('2026-07-01 PST').getTime(), new SimpleDateFormat('yyyy-MM-dd zzzz').parse('2026-07-01 Pacific Standard Time').getTime()]
`),
  ingest: lines(`
[Processors.bytes('2kb'), Processors.lowercase(ctx.s), Processors.json('{"a":[1.0]}'), Processors.urlDecode('a%20b')]
def m = ['text': '{"a":1}']; Processors.json(m, 'text'); ctx.r = m
Processors.bytes('lots')
`),
}

/** Conditions with OpenSearch's answers, which the service tests check too. */
export const CONDITIONS = [
  ["ctx.m?.k == 'v' && ctx.x?.y == null", true],
  ["['a', 7, null].contains(ctx.i) && ![7L].contains(ctx.i) && ![].contains(ctx.n)", true],
  ["['a', 'b', 'c', 'd', 'e', 'f', 'H'].contains(ctx.c)", true],
  ['def own = [1]; own.add(2); own.size() == 2', true],
  ['ctx.l == [3, 1, 2]', false],
  ['[3, 1, 2] == ctx.l', true],
  ['def l = ctx.l; l == [3, 1, 2]', false],
  ['ctx.l.equals([3, 1, 2])', false],
  ['ctx.m instanceof HashMap || ctx.l instanceof ArrayList', false],
  ['ctx.m instanceof Map && ctx.l instanceof List && new ArrayList(ctx.l) instanceof ArrayList', true],
  ['!ctx.m.empty', true],
]

\\ Prints crates/isowalk/tests/vectors/derived.json. Run it as: gp -q scripts/derived-vectors.gp
\\
\\ This is a second implementation of the rules for derived moduli, curves and bases (docs/formats.md),
\\ and of one exchange on each, with PARI's Weierstrass arithmetic and ellisogeny.

default(debugmem, 0);
default(parisizemax, "1G");

coordinates(z) = Vecrev(z.pol, 2);
json(z) = my(c = coordinates(z)); strprintf("[\"0x%x\", \"0x%x\"]", c[1], c[2]);
primes_of(n) = factor(n)[, 1]~;

has_order(E, R, n) = foreach(primes_of(n), l, if(ellmul(E, R, n / l) == [0], return(0))); 1;
over_origin(E, R, n) = n % 2 == 0 && ellmul(E, R, n / 2)[1] == 0;
independent(E, P, Q, n) = {
  foreach(primes_of(n), l,
    if(ellweilpairing(E, ellmul(E, P, n / l), ellmul(E, Q, n / l), l) == 1, return(0)));
  1;
}

default_modulus(p) = {
  foreach(['x^2 + 1, 'x^2 - 'x - 1], f, if(polisirreducible(f * Mod(1, p)), return(f)));
  for(d = 2, oo, if(kronecker(d, p) < 0, return('x^2 - d)));
}

start_curve(i) = {
  my(p = i.p, all = [], D = -3);
  if(p % 4 == 3, return(6 + 0 * i));
  while(!isfundamental(D) || qfbclassno(D) > 2 || kronecker(D, p) >= 0, D--);
  foreach(polrootsmod(polclass(D) * i^0), j,
    all = concat(all, Vec(polrootsmod((256 * ('x^2 - 3)^3 - j * ('x^2 - 4)) * i^0))));
  vecsort(all, A -> Vecrev(coordinates(A)))[1];
}

basis(E, i, n) = {
  my(p = i.p, kept = List());
  for(k = 0, oo,
    my(x = k % p + (k \ p + 1) * i, y = ellordinate(E, x));
    if(#y == 0, next);
    my(R = ellmul(E, [x, y[1]], (p - kronecker(-4, p)) / n));
    if(!has_order(E, R, n), next);
    listput(kept, R);
    my(P = [R | R <- Vec(kept), !over_origin(E, R, n)]);
    if(#P == 0, next);
    P = P[1];
    foreach(kept, Q,
      if(over_origin(E, Q, n) == (n % 2 == 0) && independent(E, P, Q, n),
        my(key = (R -> Vecrev(coordinates(R[1]))));
        return([P, if(lex(key(ellsub(E, P, Q)), key(elladd(E, P, Q))) <= 0, Q, ellneg(E, Q))]))));
}

\\ The j-invariant of E/<R>, where R has order n.
quotient_j(E, R, n) = {
  while(n > 1,
    my(l = primes_of(n)[1], image);
    n /= l;
    image = ellisogeny(E, ellmul(E, R, n));
    if(n > 1, R = ellisogenyapply(image[2], R));
    E = ellinit(image[1]));
  E.j;
}

set(why, expression, degrees, named = 0) = {
  my(p = eval(expression), modulus = if(named, named, default_modulus(p)));
  my(i = ffgen(Mod(1, p) * modulus, 't), A = start_curve(i), E = ellinit([0, A, 0, 1, 0], i));
  my(text = strprintf("{\"why\": \"%s\", \"p\": \"%s\"", why, expression), both = [0], total = 1);
  if(modulus != 'x^2 + 1,
    text = strprintf("%s, \"modulus\": \"%s\", \"named\": %s,\n  \"A\": %s", text, modulus,
      if(named, "true", "false"), json(A)));
  for(side = 1, 2,
    my(n = eval(degrees[side]), [P, Q] = basis(E, i, n), m = 5 * n \ 7);
    my(R = elladd(E, P, ellmul(E, Q, m)));
    both = elladd(E, both, R);
    total *= n;
    text = strprintf("%s,\n  \"%s\": {\"degree\": \"%s\", \"m\": \"0x%x\",", text,
      ["alice", "bob"][side], degrees[side], m);
    text = strprintf("%s\n    \"xP\": %s,\n    \"xQ\": %s,\n    \"xPmQ\": %s,\n    \"j\": %s}", text,
      json(P[1]), json(Q[1]), json(ellsub(E, P, Q)[1]), json(quotient_j(E, R, n))));
  strprintf("%s,\n  \"j\": %s}", text, json(quotient_j(E, both, total)));
}

{
  sets = [
    set("the README's prime", "2^110*3^67-1", ["2^110", "3^67"]),
    set("a cofactor", "2^100*3^63*37-1", ["2^100", "3^63"]),
    set("an odd power of 2", "2^103*3^68-1", ["2^103", "3^68"]),
    set("degrees of 5 and 7", "4*5^35*7^28-1", ["5^35", "7^28"]),
    set("no spare bit", "2^124*3^77*605-1", ["2^124", "3^77"]),
    set("one spare bit", "2^124*3^77*301-1", ["2^124", "3^77"]),
    set("three spare bits", "2^124*3^77*91-1", ["2^124", "3^77"]),
    set("several primes each", "2^12*3^5*5^3*7^2*11*13*23*1009-1", ["3^5*7^2*13*23", "2^11*5^3*11*1009"]),
    set("the least prime", "11", ["4", "3"]),
    set("over 4,000 bits", "2^2010*3^1268*3653-1", ["2^9", "3^5"]),
    set("sidh-p758", "2^378*3^237*17-1", ["2^378", "3^237"], 'x^2 - 'x - 1),
    set("sidh-p759", "2^378*3^236*89+1", ["2^378", "3^236"]),
    set("the prime of sidh-p441", "2^216*3^137*139+1", ["2^216", "3^137"], 'x^2 - 5),
    set("SageMath's modulus", "431", ["16", "27"], 'x^2 + 430 * 'x + 7),
    set("a full word, and no listed extension", "2^30*3^14*2345+1", ["2^30", "3^14"]),
    set("the least prime that is 1 mod 4", "13", ["4", "3"]),
    set("the discriminant -3", "4*5^3*11+1", ["4", "5^3"])
  ];
  \\ The least f for which each later discriminant is the first that is inert.
  cofactors = [4, 1, 12, 22, 70, 176, 1506, 1386, 3640, 7960, 31046, 47626, 37420, 66746, 677640,
    482060, 436696, 8409210];
  foreach(cofactors, f,
    sets = concat(sets, [set("another discriminant", Str("108*", f, "+1"), ["4", "27"])]));
  print("{\"source\": \"PARI/GP, by scripts/derived-vectors.gp\", \"sets\": [");
  print(strjoin(sets, ",\n"), "\n]}");
}
quit

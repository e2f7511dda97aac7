extern "C" int greet(int round) {
  return round * 2;  // @greet
}

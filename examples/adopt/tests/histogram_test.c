// Counts the numbers from 0 into bins by their remainder, and checks each bin. It stands for a
// kernel's test, and computes on the host so that it builds anywhere.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
  if (count < 1) {
    printf("usage: %s <positive count>\n", argv[0]);
    return 2;
  }
  static long bins[BINS];
  for (long value = 0; value < count; ++value) ++bins[value % BINS];
  for (long bin = 0; bin < BINS; ++bin) {
    const long expected = count / BINS + (bin < count % BINS ? 1 : 0);
    if (bins[bin] == expected) continue;
    printf("bin %ld has %ld values, and should have %ld\n", bin, bins[bin], expected);
    return 1;
  }
  return 0;
}

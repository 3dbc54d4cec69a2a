/* Filters a noisy wave with the network that `netc build` wrote as filter.o and filter.h. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "filter.h"

int main(void) {
  enum { samples = 2000 };
  filter_state state;
  filter_reset(&state);

  double noise_before = 0, noise_after = 0;
  for (int time = 0; time < samples; ++time) {
    const double clean = sin(0.1 * time);
    const float noisy = (float)(clean + (double)rand() / RAND_MAX - 0.5);
    float filtered;
    filter_predict(&state, &noisy, &filtered);
    noise_before += pow(noisy - clean, 2);
    noise_after += pow(filtered - clean, 2);
  }
  printf("RMS noise: %.3f before, %.3f after\n", sqrt(noise_before / samples), sqrt(noise_after / samples));
}

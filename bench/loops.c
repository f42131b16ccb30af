// The natural sequential algorithm for each benchmark job. Each has the name and the arguments of its kernel, and
// may take the number of threads in the launch after them.

#include <math.h>
#include <stdint.h>
#include <string.h>

void saxpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}

void sgemm(int rows, int columns, int depth, const float *a, const float *b, float *c) {
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[k * columns + column];
      c[row * columns + column] = sum;
    }
  }
}

// The kernel was built without contraction, and a chaotic orbit would show the difference.
__attribute__((optimize("fp-contract=off")))
void mandelbrot(uint16_t *out, int width, int height, float x0, float y0, float step, int limit) {
  for (int row = 0; row < height; row++) {
    for (int column = 0; column < width; column++) {
      float cx = x0 + column * step, cy = y0 + row * step, x = 0, y = 0;
      int n = 0;
      for (; n < limit && x * x + y * y <= 4.0f; n++) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
      }
      out[row * width + column] = n;
    }
  }
}

void reduce(const float *in, float *partial, int n) {
  enum { RUN = 256 };
  for (int run = 0; run < n / RUN; run++) {
    float sum = 0;
    for (int i = 0; i < RUN; i++) sum += in[run * RUN + i];
    partial[run] = sum;
  }
}

void accelerations(const float (*bodies)[4], float (*out)[3], int n, float softening) {
  for (int i = 0; i < n; i++) {
    float x = 0, y = 0, z = 0;
    for (int j = 0; j < n; j++) {
      float dx = bodies[j][0] - bodies[i][0], dy = bodies[j][1] - bodies[i][1], dz = bodies[j][2] - bodies[i][2];
      float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + softening);
      float pull = bodies[j][3] * inverse * inverse * inverse;
      x += dx * pull;
      y += dy * pull;
      z += dz * pull;
    }
    out[i][0] = x;
    out[i][1] = y;
    out[i][2] = z;
  }
}

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

// SHA-256's constants are the first 32 fraction bits of the square and cube roots of the first primes.
static void root_fractions(uint32_t *out, int count, long double (*root)(long double)) {
  for (int n = 2, found = 0; found < count; n++) {
    int divisor = 2;
    while (n % divisor) divisor++;
    if (divisor == n) out[found++] = (uint32_t)(uint64_t)ldexpl(root(n), 32);
  }
}

void search(const uint32_t *header, uint32_t *out, int nonces) {
  uint32_t initial[8], rounds[64];
  root_fractions(initial, 8, sqrtl);
  root_fractions(rounds, 64, cbrtl);
  for (int nonce = 0; nonce < nonces; nonce++) {
    uint32_t w[64];
    memcpy(w, header, 48);
    w[12] = nonce;
    w[13] = 0x80000000;
    w[14] = 0;
    w[15] = 52 * 8;
    for (int i = 16; i < 64; i++) {
      uint32_t x = w[i - 15], y = w[i - 2];
      w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }
    uint32_t a = initial[0], b = initial[1], c = initial[2], d = initial[3];
    uint32_t e = initial[4], f = initial[5], g = initial[6], h = initial[7];
    for (int i = 0; i < 64; i++) {
      uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + rounds[i] + w[i];
      uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    out[nonce] = initial[0] + a;
  }
}

void histogram(const uint8_t *bytes, int n, uint32_t *bins) {
  for (int i = 0; i < n; i++) bins[bytes[i]]++;
}

static inline float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

void blackScholes(float *call, float *put, const float *spot, const float *strike, const float *years, float rate,
                  float volatility, int n) {
  for (int i = 0; i < n; i++) {
    float spread = volatility * sqrtf(years[i]);
    float d1 = (logf(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = strike[i] * expf(-rate * years[i]);
    call[i] = spot[i] * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - spot[i] * (1.0f - n1);
  }
}

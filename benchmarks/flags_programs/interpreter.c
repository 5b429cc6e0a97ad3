/* Indirect jumps: a register machine that runs a generated program many times. */
#include "harness.h"

enum { length = 400, runs = 50000, registers = 16, cells = 1024 };
enum { add, subtract, multiply, mix, rotate, load, store, least, constant, skip_if_zero, operations };

struct Instruction {
    uint8_t operation, target, left, right;
};

static struct Instruction code[length];
static uint32_t memory[cells];

static void generate(void) {
    for (int at = 0; at < length; ++at) {
        code[at].operation = (uint8_t)(next_random() % operations);
        code[at].target = (uint8_t)(next_random() % registers);
        code[at].left = (uint8_t)(next_random() % registers);
        code[at].right = (uint8_t)(next_random() % registers);
    }
    for (int cell = 0; cell < cells; ++cell) {
        memory[cell] = next_random();
    }
}

static void execute(uint32_t* r) {
    for (int at = 0; at < length; ++at) {
        const struct Instruction i = code[at];
        switch (i.operation) {
        case add:
            r[i.target] = r[i.left] + r[i.right];
            break;
        case subtract:
            r[i.target] = r[i.left] - r[i.right];
            break;
        case multiply:
            r[i.target] = r[i.left] * (r[i.right] | 1);
            break;
        case mix:
            r[i.target] ^= r[i.left] >> 7;
            break;
        case rotate:
            r[i.target] = r[i.left] << 5 | r[i.left] >> 27;
            break;
        case load:
            r[i.target] = memory[r[i.left] % cells];
            break;
        case store:
            memory[r[i.left] % cells] += r[i.right];
            break;
        case least:
            r[i.target] = r[i.left] < r[i.right] ? r[i.left] : r[i.right];
            break;
        case constant:
            r[i.target] += i.left * 2654435761U;
            break;
        default:
            at += r[i.left] % 256 == 0;
        }
    }
}

static uint64_t work(void) {
    uint32_t r[registers] = {0};
    uint64_t checksum = 0;
    for (uint32_t run = 0; run < runs; ++run) {
        r[run % registers] += run;
        execute(r);
        checksum = checksum * 31 + r[run % registers];
    }
    return checksum;
}

/* Branches that depend on data: shortest paths through a grid with a binary heap, then a merge sort of the lengths. */
#include "harness.h"

#include <string.h>

enum { side = 200, nodes = side * side, sources = 5 };

struct Entry {
    uint32_t distance, node;
};

static uint32_t cost[nodes], distance[nodes], spare[nodes];
static struct Entry heap[4 * nodes];
static int heap_size;

static void generate(void) {
    for (int node = 0; node < nodes; ++node) {
        cost[node] = 1 + next_random() % 1000;
    }
}

static void push(struct Entry entry) {
    int at = heap_size++;
    for (; at > 0 && heap[(at - 1) / 2].distance > entry.distance; at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = entry;
}

static struct Entry pop(void) {
    const struct Entry top = heap[0];
    const struct Entry last = heap[--heap_size];
    int at = 0;
    for (int child = 1; child < heap_size; child = 2 * at + 1) {
        if (child + 1 < heap_size && heap[child + 1].distance < heap[child].distance) {
            ++child;
        }
        if (heap[child].distance >= last.distance) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = last;
    return top;
}

static void explore(uint32_t source) {
    static const int moves[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    memset(distance, 0xff, sizeof distance);
    distance[source] = 0;
    push((struct Entry){0, source});
    while (heap_size > 0) {
        const struct Entry entry = pop();
        for (int move = 0; move < 4; ++move) {
            const uint32_t x = entry.node % side + moves[move][0];
            const uint32_t y = entry.node / side + moves[move][1];
            const uint32_t next = y * side + x;
            if (x < side && y < side && entry.distance + cost[next] < distance[next]) {
                distance[next] = entry.distance + cost[next];
                push((struct Entry){distance[next], next});
            }
        }
    }
}

static void sort(uint32_t* values, int count) {
    if (count < 2) {
        return;
    }
    const int half = count / 2;
    sort(values, half);
    sort(values + half, count - half);
    memcpy(spare, values, half * sizeof *values);
    int left = 0, right = half, out = 0;
    while (left < half && right < count) {
        values[out++] = spare[left] <= values[right] ? spare[left++] : values[right++];
    }
    while (left < half) {
        values[out++] = spare[left++];
    }
}

static uint64_t work(void) {
    uint64_t checksum = 0;
    for (int source = 0; source < sources; ++source) {
        explore(source * (nodes / sources) + side / 2);
        sort(distance, nodes);
        for (int node = 0; node < nodes; ++node) {
            checksum = checksum * 31 + distance[node];
        }
    }
    return checksum;
}

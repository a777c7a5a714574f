// Sorting for arrays of a million numbers.

/** The numbers below `count`. @param {number} count */
export function indexes(count) {
    const all = new Int32Array(count);
    for (let i = 0; i < count; i++) all[i] = i;
    return all;
}

/**
 * A stable sort in linear time. Sort by the least important key first.
 * @param {Int32Array} items @param {Int32Array} keys by item, each below `keyCount`
 * @param {number} keyCount
 */
export function sortByKey(items, keys, keyCount) {
    const next = new Int32Array(keyCount + 1);
    for (let i = 0; i < items.length; i++) next[keys[items[i]] + 1]++;
    for (let key = 1; key < keyCount; key++) next[key] += next[key - 1];
    const sorted = new Int32Array(items.length);
    for (let i = 0; i < items.length; i++) sorted[next[keys[items[i]]]++] = items[i];
    return sorted;
}

/**
 * The first index from `low` for which `isPast` holds, or `high`.
 * @param {number} low @param {number} high @param {(index: number) => boolean} isPast
 */
export function firstWhere(low, high, isPast) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (isPast(middle)) high = middle;
        else low = middle + 1;
    }
    return low;
}

/** @param {string} a @param {string} b */
export function compareText(a, b) {
    return a < b ? -1 : a > b ? 1 : 0;
}

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
    return Math.max(least, Math.min(value, most));
}

/** The indexes of the largest amounts, in order, without any of zero.
 * @param {Float64Array} amounts @param {number} count */
export function largest(amounts, count) {
    /** @type {number[]} */
    const top = [];
    for (let index = 0; index < amounts.length; index++) {
        const amount = amounts[index];
        if (amount <= (top.length < count ? 0 : amounts[top[count - 1]])) continue;
        top.splice(firstWhere(0, top.length, (i) => amounts[top[i]] < amount), 0, index);
        top.length = Math.min(top.length, count);
    }
    return top;
}

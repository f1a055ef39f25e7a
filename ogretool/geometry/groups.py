"""Arithmetic on rows that belong to groups. Labels run from 0 without gaps, in the order of first appearance."""

import numpy as np

from ogretool.geometry.arrays import Array, lowest_connected, starts_of


def label_rows(*columns: Array) -> Array:
    """One label for rows that are equal in every column. A column may be several wide."""
    keys = [key for column in columns for key in (column.T if column.ndim == 2 else [column])]
    order = np.lexsort(keys)
    is_first = np.zeros(len(order), bool)
    is_first[:1] = True
    for key in keys:
        ordered = key[order]
        is_first[1:] |= ordered[1:] != ordered[:-1]
    leaders = np.empty(len(order), np.int64)
    leaders[order] = order[is_first][np.cumsum(is_first) - 1]
    return _number_leaders(leaders)


def relabel(labels: Array) -> Array:
    """`label_rows` of small whole numbers, without sorting them."""
    return _number_leaders(first_rows(labels)[labels])


def connected(count: int, first: Array, second: Array) -> Array:
    """Label `count` items so that each `first[i]` shares a label with `second[i]`."""
    return _number_leaders(lowest_connected(count, first, second))


def _number_leaders(leaders: Array) -> Array:
    result: Array = (np.cumsum(leaders == np.arange(len(leaders))) - 1)[leaders]
    return result


def first_rows(labels: Array) -> Array:
    """The first row of each group."""
    rows = np.empty(labels.max(initial=-1) + 1, np.int64)
    rows[labels[::-1]] = np.arange(len(labels))[::-1]
    return rows


def rows_by_label(labels: Array) -> list[Array]:
    """The rows of each group, lowest label first. Here labels may have gaps."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []


def sums(labels: Array, values: Array, count: int = 0) -> Array:
    """The sum of each group's vectors."""
    return np.stack([np.bincount(labels, column, count) for column in values.T], axis=1)


def maxima(labels: Array, values: Array, count: int = 0) -> Array:
    """The largest value of each group, column by column; minus infinity for an empty one."""
    if values.ndim == 2:
        return np.stack([maxima(labels, column, count) for column in values.T], axis=1)
    result = np.full(max(count, labels.max(initial=-1) + 1), -np.inf)
    np.maximum.at(result, labels, values.astype(np.float64))
    return result


def minima(labels: Array, values: Array, count: int = 0) -> Array:
    return -maxima(labels, -values, count)


def halve(labels: Array, chosen: Array, points: Array) -> Array:
    """New labels, with each chosen group cut in two across the longest side of its points' box."""
    rows = np.flatnonzero(chosen[labels])
    own, points = labels[rows], points[rows]
    low, high = minima(own, points)[own], maxima(own, points)[own]
    along = (np.arange(len(rows)), (high - low).argmax(axis=1))
    order = np.lexsort([points[along], own])
    counts = np.bincount(own)
    # The middle of the box gives compact halves. The bounds on the share keep the number of cuts small.
    before_middle = np.bincount(own, (2 * points < low + high)[along]).astype(np.int64)
    cut = np.clip(before_middle, (counts + 3) // 4, counts * 3 // 4)
    upper = np.zeros(len(labels), np.int64)
    upper[rows[order]] = np.arange(len(rows)) >= (starts_of(counts) + cut)[own[order]]
    return label_rows(labels * 2 + upper)

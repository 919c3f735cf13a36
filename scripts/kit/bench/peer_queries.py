"""Run by a contender's own Python: times each query on stdin, in process, for ten results with snippets."""

import json
import sys
import time


def recoll_search():
    from recoll import recoll

    database = recoll.connect()

    def search(text):
        query = database.query()
        count = query.execute(text, stemming=0)
        return [query.makedocabstract(query.fetchone()) for _ in range(min(10, count))]

    return search


def pdf_search():
    from pdf_search_mcp.pdf_search import search_with_relaxation

    return search_with_relaxation


def searchmcp_search():
    from searchmcp import SearchRequest, Service, Settings

    service = Service(Settings.resolve())
    return lambda text: service.search(SearchRequest(text))


def seconds(search, query):
    started = time.perf_counter()
    search(query)
    return time.perf_counter() - started


if __name__ == "__main__":
    peer = {"recoll": recoll_search, "pdf-search-mcp": pdf_search, "searchmcp": searchmcp_search}[sys.argv[1]]()
    peer("agreement")
    print(json.dumps([seconds(peer, query) for query in json.load(sys.stdin)]))

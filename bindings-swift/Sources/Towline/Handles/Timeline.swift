/// A session, a chat or a terminal: a conversation that can be read as a chat window shows it.
public protocol TimelineProviding: Sendable {
    var _timelineTarget: _ControlTarget { get }
}

extension TimelineProviding {
    /// The conversation as it is now, with what was stored before it was resumed.
    public func timeline(options: TimelineOptions = .init()) async throws -> Timeline {
        try await _timelineTarget.handle.get().open("timeline", ["options": options]).collectTimeline()
    }

    /// The timeline as a snapshot, and then each change to it. A slow reader gets merged changes and holds nothing up.
    public func watch(options: TimelineOptions = .init()) -> LiveSequence<TimelineChange> {
        LiveSequence(feed: Feed { try _timelineTarget.handle.get().open("watch", ["options": options]) })
    }
}

extension Session: TimelineProviding {
    public var _timelineTarget: _ControlTarget { _controlTarget }
}

extension ChatHandle: TimelineProviding {
    public var _timelineTarget: _ControlTarget { _controlTarget }
}

extension TerminalSession: TimelineProviding {
    public var _timelineTarget: _ControlTarget { _ControlTarget(handle: .success(handle)) }
}

extension SessionTimelineOptions: HistoryPlace {}

extension Claude {
    /// A stored conversation as a chat window shows it.
    public func getTimeline(_ sessionId: String, options: SessionTimelineOptions = .init()) async throws
        -> Timeline
    {
        try await openHistory("getTimeline", ["sessionId": sessionId], options: options).collectTimeline()
    }
}

extension Handle {
    /// The items arrive in batches, and the rest of the timeline comes last.
    fileprivate func collectTimeline() async throws -> Timeline {
        let (items, rest): ([TimelineItem], Timeline) = try await collect()
        var timeline = rest
        timeline.items = items
        return timeline
    }
}

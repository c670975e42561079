use serde_json::{Value as Json, json};

use super::*;

fn request(id: impl Into<Json>, method: &str, params: Json) -> Json {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

fn news(method: &str, params: Json) -> Json {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

fn reply(id: impl Into<Json>, result: Json) -> Json {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

impl Relay {
    fn started() -> Self {
        let mut relay = Self::default();
        relay.server_started();
        relay
    }

    fn agent(&mut self, message: &Json) {
        self.agent_sent(message.to_string().into());
    }

    fn server(&mut self, message: &Json) {
        self.server_sent(Line::parse(message.to_string().into()).unwrap());
    }

    fn glued(&mut self, message: &Json) {
        self.server_glued(Message::parse(message.to_string().into()).unwrap());
    }

    /// A request that succeeds, and that both sides have read.
    fn exchange(&mut self, request: &Json, result: Json) {
        self.agent(request);
        self.server(&reply(request["id"].clone(), result));
        self.agent_got();
        self.server_got();
    }

    fn agent_got(&mut self) -> Vec<Json> {
        let lines = self.to_agent.drain(..);
        lines
            .map(|line| serde_json::from_slice(&line).unwrap())
            .collect()
    }

    fn server_got(&mut self) -> Vec<Json> {
        let text = String::from_utf8(self.to_server.drain(..).collect()).unwrap();
        text.lines().map(|line| line.parse().unwrap()).collect()
    }
}

#[test]
fn a_new_process_hears_the_set_up_again_and_no_call() {
    let initialize = request(0, INITIALIZE, json!({"protocolVersion": "2025-06-18"}));
    let initialized = news("notifications/initialized", json!({}));
    let level = request(1, "logging/setLevel", json!({"level": "debug"}));
    let kept = request(2, "resources/subscribe", json!({"uri": "a"}));
    let list = request(5, "tools/list", json!({}));
    let mut relay = Relay::started();
    relay.exchange(&initialize, json!({}));
    relay.agent(&initialized);
    relay.exchange(&level, json!({}));
    relay.exchange(&kept, json!({}));
    relay.exchange(
        &request(3, "resources/subscribe", json!({"uri": "b"})),
        json!({}),
    );
    relay.exchange(
        &request(4, "resources/unsubscribe", json!({"uri": "b"})),
        json!({}),
    );
    relay.exchange(&list, json!({"tools": [1]}));

    for (tools, announcements) in [([1], 0), ([2], 1)] {
        relay.agent(&request(6, CALL, json!({})));
        relay.server_died("died");
        assert_eq!(relay.agent_got()[0]["error"]["message"], "died");
        assert!(!relay.needs_server());

        let next = request(7, CALL, json!({}));
        relay.agent(&next);
        relay.agent(&request(8, CALL, json!({})));
        relay.agent(&news(CANCELLED, json!({"requestId": 8})));
        assert!(relay.needs_server());
        relay.server_started();
        for id in [0, 1, 2, 5] {
            relay.server(&reply(id, json!({"tools": tools})));
        }
        let heard = [&initialize, &initialized, &level, &kept, &list, &next];
        assert_eq!(Vec::from_iter(&relay.server_got()), heard);
        assert_eq!(relay.agent_got().len(), announcements);
        relay.server(&reply(7, json!({})));
        assert_eq!(relay.agent_got(), [reply(7, json!({}))]);
    }
}

#[test]
fn a_subscription_without_a_handshake_outlives_the_process() {
    let meta = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": "s"}});
    let listen = request(
        "s",
        LISTEN,
        json!({"notifications": {"toolsListChanged": true}}),
    );
    let confirmation = news("notifications/subscriptions/acknowledged", meta.clone());
    let list = request(1, "tools/list", json!({}));
    let call = request(2, CALL, json!({}));
    let mut relay = Relay::started();
    relay.agent(&listen);
    relay.server(&confirmation);
    assert_eq!(Vec::from_iter(&relay.agent_got()), [&confirmation]);
    relay.exchange(&list, json!({"tools": []}));

    relay.server_died("died");
    relay.agent(&call);
    relay.server_started();
    relay.server(&reply(1, json!({"tools": [1]})));
    relay.server(&confirmation);
    assert_eq!(relay.server_got(), [list, listen, call]);
    assert_eq!(
        relay.agent_got(),
        [news("notifications/tools/list_changed", meta)]
    );
}

#[test]
fn a_late_consent_does_not_answer_the_next_process() {
    let mut relay = Relay::started();
    relay.server(&request(
        0,
        "elicitation/create",
        json!({"message": "Read?"}),
    ));
    relay.server_died("died");
    assert_eq!(relay.agent_got()[1]["params"]["requestId"], 0);

    relay.server_started();
    relay.server(&request(
        0,
        "elicitation/create",
        json!({"message": "Delete?"}),
    ));
    let shown = relay.agent_got()[0]["id"].clone();
    relay.agent(&reply(0, json!({"action": "accept"})));
    relay.agent(&reply(shown, json!({"action": "decline"})));
    assert_eq!(relay.server_got(), [reply(0, json!({"action": "decline"}))]);
}

#[test]
fn a_logs_copy_of_a_message_is_not_delivered_twice() {
    let call = request(1, CALL, json!({}));
    let answer = reply(1, json!({}));
    let mut relay = Relay::started();
    relay.agent(&call);
    relay.glued(&call);
    relay.glued(&answer);
    relay.server(&answer);
    relay.glued(&answer);
    assert_eq!(relay.agent_got(), [answer]);
}

#[test]
fn a_batch_passes_whole_and_only_its_open_requests_fail() {
    let batch = json!([1, 2, 3, 4].map(|id| request(id, CALL, json!({}))));
    let mut relay = Relay::started();
    relay.agent(&batch);
    assert_eq!(relay.server_got(), [batch]);
    relay.server(&json!([reply(1, json!({})), reply("2", json!({}))]));
    relay.agent(&news(CANCELLED, json!({"requestId": 3})));
    relay.agent_got();
    relay.server_died("died");
    let failed: Vec<Json> = relay
        .agent_got()
        .iter()
        .map(|each| each["id"].clone())
        .collect();
    assert_eq!(failed, [4]);
}

#[test]
fn a_logged_copy_of_the_agents_own_reply_answers_no_call() {
    let mut relay = Relay::started();
    relay.agent(&request(2, CALL, json!({})));
    relay.server(&request(2, "elicitation/create", json!({})));
    relay.agent_got();
    let answer = reply(2, json!({"action": "accept"}));
    relay.agent(&answer);
    relay.glued(&answer);
    assert_eq!(relay.agent_got(), Vec::<Json>::new());
}

#[test]
fn a_cancelled_calls_arguments_stay_known_for_masking() {
    let mut relay = Relay::started();
    relay.agent(&request(
        2,
        CALL,
        json!({"arguments": {"note": "dear diary"}}),
    ));
    relay.agent(&news(CANCELLED, json!({"requestId": 2})));
    assert_eq!(relay.unanswered().count(), 0);
    assert_eq!(relay.recent_requests().count(), 1);
}

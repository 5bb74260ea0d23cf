"""The columns of an exported table. Exports write them, and the importer recognises them."""

# Each column's name, and its heading in a file for Chinese readers. Both are part of the format, so that a
# file imports whatever language its reader has. New columns go at the end, where no program expects another.
_HEADINGS = {
    "round": "局号",
    "played_at": "时间",
    "table": "桌号",
    "seat": "座位",
    "player": "玩家",
    "display_name": "昵称",
    "robot": "机器人",
    "role": "角色",
    "cards": "手牌",
    "bet": "下注",
    "bid": "抢庄倍数",
    "balance": "余额",
    "claimed_type": "游戏所报牌型",
    "paid": "游戏所付",
    "rules": "规则",
    "type": "实际牌型",
    "outcome": "胜负",
    "due": "应得",
    "net": "净额",
    "status": "状态",
    "source": "来源",
    "round_id": "记录编号",
    "commission": "应抽水",
    "multiplier": "牌型倍数",
    "findings": "问题",
    "round_bid": "本局抢庄倍数",
    "tax": "游戏所报抽水",
    "partial": "记录不全",
    "hands_dealt": "发牌手数",
    "due_low": "应得下限",
    "due_high": "应得上限",
    "bets": "各注",
    "box_total": "该门总注",
    "mine": "本人",
}
EXPORT_HEADER = tuple(_HEADINGS)
CHINESE_HEADER = tuple(_HEADINGS.values())
